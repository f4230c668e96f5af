description: Adds one more coating, as 720bce6089 added Zinc.
match:
  words:
    - [coating]
    - [add, adding, new, support, 추가]
  unless: [bug, crash, fix, wrong, remove, rename]
  labels: 0.33
title: Add coating {{ name }}
names:
  upper: '{{ name | identifier | upcase }}'
  cConstant: C_{{ upper }}
  idsConstant: IDS_{{ upper }}
numbers:
  number:
    file: coating.h
    after: ^\s*#\s*define\s+IDS_\w+\s+(\d+)\b
    taken: '#\s*define\s+(?!_APS_)\w+\s+\(?(\d+)\b'
family:
  file: coating.h
  members: ^\s*#\s*define\s+(IDS_\w+)\s+-?[\w.+-]+\b
  name: idsConstant
parallel:
  - [coating, mass]
sites:
  - name: register-all
    file: coating.cpp
    scope:
      - function: registerAll
    siblings:
      statements: ^\s*add\s*\(\s*C_(\w+)\s*,
    recent: 3
    mentions: [cConstant, idsConstant]

  - name: mass
    file: coating.cpp
    scope:
      - initializer: mass
    siblings:
      lines: ^\s*-?[\w.+-]+\s*,
    position: aligned
    separator: ','
    recent: 3

  - name: coating-ids
    file: coating.h
    siblings:
      lines: ^\s*#\s*define\s+{family}\b
    recent: 3
    mentions: [idsConstant]

  - name: coating
    file: coating.h
    scope:
      - enum: Coating
      - until: ^\s*C_USER,
    siblings:
      lines: ^\s*C_(\w+)\s*,
    separator: ','
    recent: 3
    mentions: [cConstant]
