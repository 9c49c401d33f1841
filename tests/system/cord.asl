// QEMU has no power supply. This one is online while the serial port's scratch register is zero.
DefinitionBlock ("", "SSDT", 2, "GUARD", "CORD", 1)
{
    Device (\_SB.AC)
    {
        Name (_HID, "ACPI0003")
        OperationRegion (PORT, SystemIO, 0x3FF, 1)
        Field (PORT, ByteAcc, NoLock, Preserve) { GONE, 8 }
        Method (_PSR) { If (GONE) { Return (0) } Return (1) }
    }
}
