description: Adds a steel standard, with its grades and their strengths by thickness, to the material database.

match:
  words:
    - [steel, 철골, 강재, 강종, 철강]
    - [add, adding, new, register, 추가, 신규, 등록]
  unless: [bug, crash, crashes, fix, wrong, incorrect, fails, remove, rename, 오류, 버그, 수정, 삭제]

title: Add steel standard {{ label }}

names:
  bare: '{{ standard | remove: "(S)" | strip }}'
  key: "{{ bare | identifier | upcase }}"
  label: "{{ bare }}(S)"
  macro: MATLCODE_STL_{{ key }}
  member: is_{{ key }}
  listFunction: GetSteelList_{{ key }}
  fyFunction: Get_FyByThick_{{ key }}
  item.id: IDS_DB_MATLDB_{{ key }}_{{ item.name | identifier }}
  defaultId: '{{ items | where: "name", default | map: "id" | first }}'

numbers:
  item.idNumber:
    file: wg_res/resource.h
    after: '#\s*define\s+IDS_DB_MATLDB_\w+\s+(\w+)'
    taken: '#\s*define\s+(?!_APS_)\w+\s+\(?(\w+)'
    max: 65535

# Strands share the macros' prefix, but their text does not end in (S).
family:
  file: wg_db/DBCodeDef.h
  members: '#\s*define\s+(MATLCODE_STL_\w+)\s[^"]*"(.*\(S\))\s*"'
  name: macro
  label: label

parallel:
  - [code-list, enum-member]

sites:
  - name: macro
    file: wg_db/DBCodeDef.h
    scope: [{ region: MATL CODE - STEEL }]
    siblings: { lines: '#\s*define\s+{family}' }
    mentions: [macro]
    holds:
      - { value: label, subject: Name of the standard, at: '{macro}[^"#]*"((?:[^"\\]|\\.)*)"' }

  - name: enum-member
    file: wg_db/MatlDB.cpp
    scope: [{ function: MakeMatlData_MatlType }, { enum: true }]
    siblings: { lines: '\bis_\w+' }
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
    siblings: { functions: ^GetSteelList_ }
    mentions: [listFunction, macro, item.id]
    holds:
      - { value: item.Es, at: '\.Elast=([^;]+);' }
      - { value: item.nu, at: '\.Poisson=([^;]+);' }
      - { value: item.alpha, at: '\.Thermal=([^;]+);' }
      - { value: item.W, at: '\.Density=([^;]+);' }
      - { value: item.Fu, at: '^\),([^,{}]+),\{' }
      - { value: band.Fy, within: '^\),[^{}]*\{([^{}]*)\}', at: "([^,]+)", slots: 10 }
      - { is: MM, subject: Unit of length, at: 'D_UNITSYS_LENGTH_INDEX_(\w+)' }
      - { is: N, subject: Unit of force, at: 'D_UNITSYS_FORCE_INDEX_(\w+)' }

  - name: list-call
    file: wg_db/MatlDB.cpp
    scope: [{ function: MakeMatlData }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro, listFunction]

  - name: list-declaration
    file: wg_db/MatlDB.h
    scope: [{ class: CMatlDB }]
    siblings: { statements: '\bGetSteelList_\w+\s*\(' }
    mentions: [listFunction]

  - name: default-grade
    file: wg_db/DBLib.cpp
    scope: [{ function: GetDefaultStlMatl }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro]
    holds:
      - { value: defaultId, subject: Default grade, at: '{macro}\)[^;]*_LS\((\w+)\)' }

  - name: fy-function
    file: wg_dgn/DgnDataCtrl.cpp
    siblings: { functions: ^Get_FyByThick_(?!Code$) }
    mentions: [fyFunction, item.id]
    holds:
      - { value: band.upTo, subject: Thickness bound, at: '\.IsL[ET]\(\w+,([^()]+)\)' }
      - { value: band.inclusive, subject: Comparison, at: '\.(Is\w+)\(', as: { "true": IsLE, "false": IsLT } }
      - { value: band.number, subject: Fy slot, at: '\[EN_FY_THK_(\d+)\]' }

  - name: fy-call
    file: wg_dgn/DgnDataCtrl.cpp
    scope: [{ function: Get_FyByThick_Code }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro, fyFunction]

  - name: band-count
    file: wg_dgn/DgnDataCtrl.cpp
    scope: [{ function: GetChkKindStlMatl }]
    siblings: { statements: '\bif\b.*{family}' }
    mentions: [macro]
    holds:
      - { value: mostBands, subject: Largest number of bands, at: '{macro}\)[^;]*return ([^;]+);' }

  - name: fy-declaration
    file: wg_dgn/DgnDataCtrl.h
    scope: [{ class: CDgnDataCtrl }]
    siblings: { statements: '\bGet_FyByThick_(?!Code\b)\w+\s*\(' }
    mentions: [fyFunction]

  - name: resource-ids
    file: wg_res/resource.h
    siblings: { lines: '#\s*define\s+IDS_DB_MATLDB_' }
    mentions: [item.id]

  - name: resource-strings
    file: wg_res/wg_res.rc
    siblings: { lines: '^\s*IDS_DB_MATLDB_\w+\s+"' }
    mentions: [item.id]
    holds:
      - { value: item.name, subject: Name, at: '^"((?:[^"]|"")*)"' }
