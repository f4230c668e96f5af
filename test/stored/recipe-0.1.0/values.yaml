# What a ticket must give. Above each value is its line in 720bce6089.

fields:
  # The new item's name
  name:
    labels: [Name]
    example: Zinc
  # add(C_ZINC, IDS_ZINC, "grey");
  registerAll:
    labels: [Register all]
    example: grey
  # 7.1,
  mass:
    labels: [Mass]
    pattern: -?(?:0[xX][\da-fA-F]+|(?:0|[1-9]\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?)[uUlLfF]*
    example: '7.1'
