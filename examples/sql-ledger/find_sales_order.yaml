description: Find the sales orders, open or closed, that have a customer's PO number.
publish: true
read_only: true
input:
  po_number: {type: string, required: true, example: PO-1}
steps:
  - navigate: Order Entry > Reports > Sales Orders
  - fill:
      PO Number: ${po_number}
  - within: Include in Report
    fill: {Closed: true, PO Number: true}
  - click: Continue
  # The search matches any part of the number, so the rows are narrowed to the whole of it.
  - read_table: orders
    where:
      PO Number: ${po_number}
    columns:
      order_number: {column: Order, type: string}
      customer: {column: Customer, type: string}
      total: {column: Total, type: decimal}
