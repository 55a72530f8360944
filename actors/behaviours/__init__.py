"""The rules that turn tracks into alerts, in metres and seconds."""
