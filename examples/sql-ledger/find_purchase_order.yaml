description: Find the purchase orders, open or closed, that have a reference.
publish: true
read_only: true
input:
  reference: {type: string, required: true}
steps:
  - navigate: Order Entry > Reports > Purchase Orders
  - fill:
      Description: ${reference}
  - within: Include in Report
    fill: {Closed: true}
  - click: Continue
  - read_table: orders
    where:
      Description: ${reference}
    columns:
      order_number: {column: Order, type: string}
      vendor: {column: Vendor, type: string}
      total: {column: Total, type: decimal}
