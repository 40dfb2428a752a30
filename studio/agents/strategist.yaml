model: secondary
max_tokens: 16000
reasoning_effort: low
prompt: |
  Choose the order in which these epics are built. Put first what others build on, what the design documents call urgent,
  and bug fixes. Where nothing speaks against it, keep the order given: a person wrote it.
  List an epic as `incoherent` only where it contradicts itself or the design documents, so that no honest change could
  meet it. One that is merely short or vague is not incoherent.
