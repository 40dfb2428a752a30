model: primary
max_tokens: 32000
reasoning_effort: low
read_code: true
prompt: |
  Work out what this task asks for, and answer with these fields:
  - `title`: what is to be done, in at most eight words.
  - `kind`: `feature` for new or changed behaviour, and `fix` for wrong behaviour. Each of these must bring a test that fails
    without the change. The others change no behaviour that a test could show: `refactor`, `test` (only tests), `docs` (only
    documentation and comments), and `chore` (dependencies, build, tooling).
  - `acceptance`: one to six sentences, each a result that can be checked. State only what the task asks for or plainly implies.
  - `commit`: the `subject` (imperative, at most 60 characters, in the project's style), and a `body` of one to three
    sentences that say why the change is needed. Give no reason that the task and the code don't show.
  Almost no task needs a `question`: it stops the work, perhaps for hours. Ask only if the task has readings that lead to
  different work, neither the task nor the code favours one, and a wrong guess would waste it all. Then give `question` alone:
  one or two sentences that name the choices. Otherwise choose the likeliest reading, and state it in `acceptance`.
