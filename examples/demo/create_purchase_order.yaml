description: Enter a purchase order to a vendor.
publish: true
key: [vendor, reference]
input:
  vendor: {type: string, required: true, example: 宁波精密五金, headers: [供应商]}
  reference: {type: string, required: true, max: 60, description: Your own reference for the order, headers: [参考号]}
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
  unknown_vendor: 往来单位不存在
  unknown_part: 该仓库没有此物料
  not_saved: 保存失败
steps:
  - navigate: 采购管理 > 采购订单
  - fill:
      供应商: ${vendor}
      参考号: ${reference}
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
  - call: find_purchase_order
    with:
      reference: ${reference}
output:
  order_number: ${order_number}
  total: ${total}
