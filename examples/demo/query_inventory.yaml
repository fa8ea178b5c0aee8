description: Tell how much of a material each warehouse has on hand, and its price.
publish: true
read_only: true
input:
  part: {type: string, required: true, example: MAT-0002}
  warehouse: {type: string, example: 主仓库}
steps:
  - navigate: 库存管理 > 库存查询
  - fill:
      物料编码: ${part}
      仓库: ${warehouse}
  - click: 查询
  - read_table: items
    all_pages: true
    where:
      物料编码: ${part}
    columns:
      part: 物料编码
      name: 名称
      warehouse: 仓库
      on_hand: {column: 现存量, type: decimal}
      price: 单价
