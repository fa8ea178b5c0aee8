description: Find the sales orders that have a customer's PO number.
publish: true
read_only: true
input:
  po_number: {type: string, required: true, example: PO-1}
steps:
  - navigate: 销售管理 > 销售查询
  - fill:
      客户订单号: ${po_number}
  - click: 查询
  - read_table: orders
    all_pages: true
    where:
      客户订单号: ${po_number}
    columns:
      order_number: 单号
      customer: {column: 客户, type: string}
      total: 价税合计
