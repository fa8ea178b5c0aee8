description: Tell how much of a part is on hand, and its price.
publish: true
read_only: true
input:
  part: {type: string, required: true, example: MAT-0002}
  warehouse: {type: string, description: Else all warehouses together}
steps:
  - navigate: Goods & Services > Reports > Parts
  - fill:
      Number: ${part}
      Warehouse: ${warehouse}
  - click: Continue
  - read_table: stock
    where:
      Number: ${part}
    columns:
      part: {column: Number, type: string}
      name: {column: Description, type: string}
      qty: {column: Qty, type: decimal}
      unit: {column: Unit, type: string}
      price: {column: Sell Price, type: decimal}
  - each: ${stock}
    steps: []
    collect:
      items:
        part: ${item.part}
        name: ${item.name}
        on_hand: ${item.qty ?? 0}
        unit: ${item.unit}
        price: ${item.price}
output:
  items: ${items}
