description: Enter a sales order. Not for quotations or invoices.
publish: true
key: [customer, po_number]
input:
  customer: {type: string, required: true, example: Acme Trading, headers: [客户]}
  po_number: {type: string, required: true, max: 60, description: The customer's own reference, headers: [客户订单号]}
  order_date: {type: date, headers: [订单日期]}
  warehouse: {type: string, example: 主仓库, headers: [仓库]}
  lines:
    type: list
    required: true
    of:
      part: {type: string, required: true, example: MAT-0002, headers: [物料编码]}
      qty: {type: decimal, required: true, above: 0, headers: [quantity, 数量]}
      price: {type: decimal, above: 0, description: Else the ERP's own, headers: [unit price, 单价]}
errors:
  unknown_customer: 往来单位不存在
  unknown_part: 该仓库没有此物料
  not_saved: 保存失败
steps:
  - navigate: 销售管理 > 销售订单
  - fill:
      客户: ${customer}
      客户订单号: ${po_number}
      订单日期: ${order_date}
      仓库: ${warehouse}
  - each: ${lines}
    steps:
      - row: new
        fill:
          物料编码: ${item.part}
          数量: ${item.qty}
          单价: ${item.price}
  - read: {net: 不含税金额, total: 价税合计}
  - expect: ${total == net + round(net * 0.10, 2)}
    message: the ERP's tax is no longer 10%
  - commit: 保存
    dialog: 确定要保存吗
lookup:
  - call: find_sales_order
    with:
      po_number: ${po_number}
output:
  order_number: ${order_number}
  total: ${total}
