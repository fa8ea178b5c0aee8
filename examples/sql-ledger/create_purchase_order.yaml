description: Enter a purchase order to a vendor. Not for requests for quotation or invoices.
publish: true
key: [vendor, reference]
input:
  vendor: {type: string, required: true, example: Global Steel, headers: [supplier, 供应商]}
  reference: {type: string, required: true, max: 60, description: Your own reference for the order, headers: [po_number, 参考号]}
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
  unknown_vendor: Vendor not on file
  unknown_part: Item not on file
  incomplete: missing!
steps:
  - navigate: Order Entry > Purchase Order
  - fill:
      Vendor: ${vendor}
  - click: Update
  - if: Select from one of the names below
    steps:
      - row:
          Vendor: ${vendor}
        fill: {Select: true}
      - click: Continue
  - fill:
      Description: ${reference}
      Order Date: ${order_date}
  - call: enter_lines
    same_page: true
    with:
      lines: ${lines}
  - read: {total: {field: Total, type: decimal}}
  - commit: Save
lookup:
  - call: find_purchase_order
    with:
      reference: ${reference}
