description: Find the purchase orders that have a reference.
publish: true
read_only: true
input:
  reference: {type: string, required: true, example: PO-1}
steps:
  - navigate: 采购管理 > 采购查询
  - fill:
      参考号: ${reference}
  - click: 查询
  - read_table: orders
    all_pages: true
    where:
      参考号: ${reference}
    columns:
      order_number: 单号
      vendor: {column: 供应商, type: string}
      total: 价税合计
