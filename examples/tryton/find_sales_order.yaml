description: Find the sales, in any state, that have a customer's PO number as their reference.
publish: true
read_only: true
input:
  po_number: {type: string, required: true, example: PO-1}
steps:
  - navigate: Sales > Sales
  - click: All
  - fill:
      Search: >-
        Reference: ="${replace(replace(po_number, '\\', '\\\\'), '"', '\\"')}"
  - press_key: Enter
  - read_table: rows
    all_pages: true
    columns:
      reference: {column: Reference, type: string}
      order_number: {column: Number, type: string}
      customer: {column: Party, type: string}
  # The list has no total with tax, so each sale is opened.
  - each: ${rows}
    steps:
      - expect: ${item.reference == po_number}
        message: the search was not applied
      - click: Reference
        row: ${index}
        double: true
      - read: {total: {field: Total, type: decimal}}
      - if: ${index < len(rows)}
        steps:
          - click: Switch
            within: Sales
    collect:
      orders:
        order_number: ${item.order_number}
        customer: ${item.customer}
        total: ${total}
output:
  orders: ${orders}
