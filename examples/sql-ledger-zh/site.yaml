# SQL-Ledger for a user whose language is Simplified Chinese. It shares the English site's flows.
url: ${env.ERP_URL}
flows: ../sql-ledger
accounts:
  - user: ${env.ERP_USER}
    password: ${env.ERP_PASSWORD}
# With no logged_out, any password prompt is a lost login: the prompt is Chinese, and the login page English.
login:
  - navigate: /login.pl
  - fill:
      Name: ${account.user}
      Password: ${account.password}
  - click: Login
stateless: true
# What the flows say, and what this site shows in its place.
captions:
  Order Entry: 下单项目
  Sales Order: 销货单
  Sales Orders: 销货单
  Purchase Order: 采购单
  Purchase Orders: 采购单
  Reports: 报表
  Goods & Services: 货物及服务
  Parts: 原料
  Customer: 客户
  Vendor: 供应商
  PO Number: 采购单编号
  Order Date: 下单日期
  Order: 订单
  Description: 说明
  Warehouse: 仓库
  Number: 编号
  Qty: 数量
  Unit: 单位
  Price: 价格
  Sell Price: 售价
  Total: 总计
  Include in Report: 一并显示
  Closed: 已关闭
  Update: 更新
  Continue: 继续
  Save: 储存
  Select from one of the names below: 于下列姓名中选择一个
  Customer not on file: 客户未存档
  Vendor not on file: 档案没有此供应商
  Item not on file: 查无此项目
  missing!: 未指明
