description: Enter a sales order. Not for quotations or invoices.
publish: true
key: [customer, po_number]
input:
  customer: {type: string, required: true, example: Acme Trading, headers: [客户, 客户名称]}
  po_number: {type: string, required: true, max: 60, description: The customer's own reference, headers: [po, 客户订单号]}
  order_date: {type: date, headers: [date, 订单日期, 日期]}
  lines:
    type: list
    required: true
    of:
      part: {type: string, required: true, example: MAT-0002, headers: [part number, 物料编码, 物料]}
      # SQL-Ledger would turn 0 into 1.
      qty: {type: decimal, required: true, above: 0, headers: [quantity, 数量]}
      price: {type: decimal, above: 0, description: Else the ERP's own, headers: [unit price, 单价]}
errors:
  unknown_customer: Customer not on file
  unknown_part: Item not on file
  incomplete: missing!
steps:
  - navigate: Order Entry > Sales Order
  - fill:
      Customer: ${customer}
  - click: Update
  - if: Select from one of the names below
    steps:
      - row:
          Customer: ${customer}
        fill: {Select: true}
      - click: Continue
  - fill:
      PO Number: ${po_number}
      Order Date: ${order_date}
  - call: enter_lines
    same_page: true
    with:
      lines: ${lines}
  - read: {total: {field: Total, type: decimal}}
  - commit: Save
lookup:
  - call: find_sales_order
    with:
      po_number: ${po_number}
