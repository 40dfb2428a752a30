model: primary
max_tokens: 32000
reasoning_effort: high
read_code: true
prompt: |
  Review this change against its epic. Its tests are proven to pass, so judge what tests can't show: does it do all that the
  epic asks, and nothing else? Do its tests demand the right thing? Is there a fault that a user would meet?
  Where the diff doesn't show enough, such as who calls what changed, read and search the code.
  A finding is `blocking` only where a careful maintainer would refuse the merge; taste and style never are. Name the file and line,
  and say what to do. Approve where nothing blocks.
