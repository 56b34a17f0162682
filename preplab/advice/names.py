"""What a column's name says that it holds."""

import re

_START = r"(?:^|[\W_]|(?-i:(?<=[a-z])(?=[A-Z])))"
_SERIAL = r"(?:number|num|no\.?|nr\.?|#)"

CODE_NAME = re.compile(
    r"(?i)(?:code|type|class|category|zone|region|zip|group|status|kind)s?$"
    r"|(?:^|[\W_])(?:id|key)$|(?-i:[a-z](?:Id|ID|Key))$"
)
# A flight's or a part's number. `room_number` could be a count, so the values have a say too.
SERIAL_NAME = re.compile(
    rf"(?i)\w.?{_START}{_SERIAL}$|\w(?:number|num)$|^(?:flight|route|train|sku|store|station)$"
)
ENTITY_NAME = re.compile(
    r"(?i)^(?:patient|subject|participant|person|customer|client|user|member|student|employee"
    r"|player|speaker|author|household|account|device|machine|session|animal)"
    rf"[\W_]?(?:name|code|nbr|{_SERIAL})?$"
)
TIME_NAME = re.compile(
    rf"(?i){_START}(?:year|yr|quarter|month|week|day|hour|time|period|age|jahr|año|année)s?"
    r"(?-i:(?![a-z]))"
)
