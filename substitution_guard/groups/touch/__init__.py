"""How a finger swipes a touchscreen.

A swipe is one finger's path, described by its length, slant, curve and pace, and judged by its
direction. A tap is use, but no evidence. Each screen has its own model. Some people hold the phone
differently from one day to the next, and then it takes the PIN to accept that grip.
"""
