description: Tell where a request stands, who holds it, what has been done, and which actions you may take.
publish: true
read_only: true
input:
  request_number: {type: string, required: true, example: QJ-00001}
steps:
  - navigate: 协同办公 > 流程查询
  - fill:
      流程编号: ${request_number}
  - click: 查询
  - click: 流程编号
    row:
      流程编号: ${request_number}
  - read:
      current_step: 当前节点
      holder: 当前处理人
      available_actions: {field: 可执行操作, type: list}
  - read_table: steps_done
    table: 审批记录
    columns: {step: 节点, by: 处理人, action: 操作, comment: {column: 处理意见, type: string}}
