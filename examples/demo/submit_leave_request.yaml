description: Submit a request for leave, which then goes to the manager and to HR.
publish: true
key: [start_date, end_date]
input:
  leave_type: {type: enum, values: [年假, 事假, 病假], required: true, description: "Annual, personal or sick leave"}
  start_date: {type: date, required: true}
  end_date: {type: date, default: "${start_date}"}
  reason: {type: string, required: true, max: 500}
errors:
  not_submitted: 提交失败
steps:
  - expect: ${end_date >= start_date}
    message: the leave ends before it starts
  - navigate: 协同办公 > 请假申请
  - fill:
      请假类型: ${leave_type}
      开始日期: ${start_date}
      结束日期: ${end_date}
      事由: ${reason}
  - commit: 提交
    dialog: 确定要提交吗
lookup:
  - navigate: 协同办公 > 流程查询
  - read: {applicant: 当前用户}
  - fill:
      开始日期: ${start_date}
  - click: 查询
  - read_table: requests
    all_pages: true
    where:
      申请人: ${applicant}
    columns:
      request_number: 流程编号
      start_date: {column: 开始日期, type: date}
      end_date: {column: 结束日期, type: date}
      current_step: 当前节点
