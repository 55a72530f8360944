"""One way to look at and command a simulation, a hardware run or a recording. The control room is a user of it."""
