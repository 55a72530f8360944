"""The settings of the air between radios."""

from twin.scenario.radio import Channel as Channel
