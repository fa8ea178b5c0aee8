description: Enter a sale and quote it, which gives it its number. Not for purchases or invoices.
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
      qty: {type: decimal, required: true, above: 0, headers: [quantity, 数量]}
      price: {type: decimal, above: 0, description: Else the ERP's own, headers: [unit price, 单价]}
steps:
  - navigate: Sales > Sales
  - click: New
  - fill:
      Party: ${customer}
      Reference: ${po_number}
      Sale Date: ${order_date}
  # The lookup knows a customer by name, so a code that picked one will not do.
  - expect:
      fields:
        Party: ${customer}
  - each: ${lines}
    steps:
      - click: New
        within: Lines
      - fill:
          Product: ${item.part}
          Quantity: ${item.qty}
          Unit Price: ${item.price}
      - click: OK
  - read: {total: {field: Total, type: decimal}}
  - commit: Save
  - expect: Record saved
  - commit: Quote
    proof: order_number
  - expect: {fields: {State: Quotation}}
  - read: {order_number: {field: Number, type: string}}
lookup:
  - call: find_sales_order
    with:
      po_number: ${po_number}
