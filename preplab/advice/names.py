"""What a column's name says that it holds."""

import re

_START = r"(?:^|[\W_]|(?-i:(?<=[a-z])(?=[A-Z])))"
_SERIAL = r"(?:number|num|no\.?|nr\.?|#)"

YEARS = (1700, 2100)  # Whole numbers within these may be years, whatever their name.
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
BIRTH_NAME = re.compile(r"(?i)birth|born|(?:^|[\W_])dob$")
STAMP_NAME = re.compile(r"(?i)^(?:date|date.?time|time.?stamp)$")
# Unlike TIME_NAME, nothing that may be a length of time, such as `age`, `time` or `years`.
PERIOD_NAME = re.compile(
    rf"(?i){_START}(?:year|yr|season|quarter|month|week|day|period|jahr|año|année)"
    r"(?-i:(?![a-z]))"
)
# The year of a house or a car, which new rows will have again.
MADE_NAME = re.compile(r"(?i)built|blt|remod|renov|construct|model|made|manufact|founded|vintage")
