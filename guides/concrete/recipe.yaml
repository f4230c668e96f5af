description: Adds a concrete standard, with the strength and stiffness of each grade, to the material database.

match:
  words:
    - [concrete, 콘크리트]
    - [add, adding, new, register, 추가, 신규, 등록]
  unless: [bug, crash, crashes, fix, wrong, incorrect, fails, remove, rename, 오류, 버그, 수정, 삭제]

title: Add concrete standard {{ label }}

names:
  bare: '{{ standard | remove: "(RC)" | strip }}'
  key: "{{ bare | identifier | upcase }}"
  label: "{{ bare }}(RC)"
  macro: MATLCODE_CON_{{ key }}
  member: ic_{{ key }}
  listFunction: GetConcList_{{ key }}
  item.id: IDS_DB_CONCDB_{{ key }}_{{ item.name | identifier }}
  defaultId: '{{ items | where: "name", default | map: "id" | first }}'

numbers:
  item.idNumber:
    file: wg_res/resource.h
    after: '#\s*define\s+IDS_DB_CONCDB_\w+\s+(\w+)'
    taken: '#\s*define\s+(?!_APS_)\w+\s+\(?(\w+)'
    max: 65535

family:
  file: wg_db/DBCodeDef.h
  members: '#\s*define\s+(MATLCODE_CON_\w+)\s[^"]*"(.*\(RC\))\s*"'
  name: macro
  label: label

parallel:
  - [code-list, enum-member]

sites:
  - name: macro
    file: wg_db/DBCodeDef.h
    scope: [{ region: MATL CODE - CONCRETE }]
    siblings: { lines: '#\s*define\s+{family}' }
    mentions: [macro]
    holds:
      - { value: label, subject: Name of the standard, at: '{macro}[^"#]*"((?:[^"\\]|\\.)*)"' }

  - name: enum-member
    file: wg_db/MatlDB.cpp
    scope: [{ function: MakeMatlData_MatlType }, { enum: true }]
    siblings: { lines: '\bic_\w+' }
    position: aligned
    separator: ","
    mentions: [member]

  - name: code-list
    file: wg_db/MatlDB.cpp
    scope: [{ function: MakeMatlData_MatlType }, { initializer: DesignCode }]
    siblings: { lines: "{family}" }
    separator: ","
    mentions: [macro]

  - name: list-function
    file: wg_db/MatlDB.cpp
    siblings: { functions: ^GetConcList_ }
    mentions: [listFunction, macro, item.id]
    holds:
      - { value: item.fck, at: '\.C_fck=([^;]+);' }
      - { value: item.Ec, at: '\.Elast=([^;]+);' }
      - { value: item.nu, at: '\.Poisson=([^;]+);' }
      - { value: item.alpha, at: '\.Thermal=([^;]+);' }
      - { value: item.W, at: '\.Density=([^;]+);' }

  - name: list-call
    file: wg_db/MatlDB.cpp
    scope: [{ function: MakeConcData }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro, listFunction]

  - name: list-declaration
    file: wg_db/MatlDB.h
    scope: [{ class: CMatlDB }]
    siblings: { statements: '\bGetConcList_\w+\s*\(' }
    mentions: [listFunction]

  - name: default-grade
    file: wg_db/DBLib.cpp
    scope: [{ function: GetDefaultConMatl }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro]
    holds:
      - { value: defaultId, subject: Default grade, at: '{macro}\)[^;]*_LS\((\w+)\)' }

  - name: resource-ids
    file: wg_res/resource.h
    siblings: { lines: '#\s*define\s+IDS_DB_CONCDB_' }
    mentions: [item.id]

  - name: resource-strings
    file: wg_res/wg_res.rc
    siblings: { lines: '^\s*IDS_DB_CONCDB_\w+\s+"' }
    mentions: [item.id]
    holds:
      - { value: item.name, subject: Name, at: '^"((?:[^"]|"")*)"' }
