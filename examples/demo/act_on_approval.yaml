description: Take one of the available_actions that get_approval_status lists for a request.
publish: true
# One action for each step, so that a retry cannot approve the next step too.
key: [request_number, current_step]
input:
  request_number: {type: string, required: true, example: QJ-00001}
  current_step: {type: string, required: true, description: As get_approval_status gave it}
  action: {type: string, required: true, example: 同意}
  comment: {type: string}
errors:
  not_allowed: 操作失败
steps:
  - call: get_approval_status
    same_page: true
    as: status
    with:
      request_number: ${request_number}
  - expect: ${status.current_step == current_step}
    message: the request is now at ${status.current_step}
  - if: ${action not in status.available_actions}
    steps:
      - fail: ${action} is not one of the available actions (${join(status.available_actions, ", ")})
        name: not_available
  - if: ${comment}
    steps:
      - fill:
          处理意见: ${comment}
  - commit: ${action}
  - expect: 操作成功
  - read: {next_step: 当前节点, holder: 当前处理人}
