"""The settings of the gateway."""

from twin.scenario.radio import Gateway as Gateway
from twin.scenario.radio import GatewayOrder as GatewayOrder
