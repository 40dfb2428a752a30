# The names that the manual of 0.1.0 shows. A release may add to these lists, and never takes from them.
forge-agent/kit: reachBy
forge-agent/sdk: ForgeAbortError ForgeBinaryNotFoundError ForgeOutputParseError ForgeProcessError isEvent query run verify
forge-agent/testing: callTool runCheck scriptedModel testCheck
Forge: hooks config home stateFolder env pool toolchains repository cache journal setting secondsFor roleOf provide use
  has addCheck addToolchain addCommand addEvent addSecret view emit request onEvent onStart onClose prompt prove
  runTests toolsOf withSite removeIdleWorktrees runAttempt
hooks: plan build review merge learn select next prompt approve
plugins: parser python typescript go rust java cpp custom implementation-guard hard-coded-answers test-awareness
  rigged-equality vacuous-tests shadowed-tests blanket-suppressions secrets gate-files conflict-markers isolation-none
  isolation-os isolation-docker isolation-auto preview deploy roles models tools code-graph code-search memory
  mcp-server conversations builtin ask command opencode claude codex acp strategist architect decomposer validator
  sketcher fixer recovery-advisor best-of-n reviewer arbiter security-reviewer integration-architect red-team refactor
  playtester retrospective context-scout plan-critic cross-package-coherence wiring-subtask import-graph
  contract-registry integration-test-requirement verification-pipeline incremental-testing worker-context
  acceptance-runner coherence-auditor vocabulary-checker failure-taxonomy advisory-tuner quality-profiles
  scenario-generation cached-decomposition trust calibration circuit-breaker priority training-record notify retention
  pull-request local-merge issue-import temporal
config: project project.language project.target project.commands project.commands.setup project.commands.build
  project.commands.test project.commands.lint project.commands.format project.services project.services.up
  project.services.ready project.services.down project.services.ready_seconds project.services.isolated project.env
  project.copy project.generated project.parts project.sandbox project.sandbox.read project.sandbox.write
  project.sandbox.env project.sandbox.network plugins disable worker_runtime worker_command worker_image isolation
  quality_gates quality_gates.max_lines quality_gates.max_files quality_gates.max_attempts quality_gates.max_splits
  quality_gates.mutate concurrency concurrency.max_epics concurrency.build_ahead concurrency.max_workers_per_epic
  concurrency.max_test_runs timeouts timeouts.worker timeouts.fixer timeouts.test timeouts.epic timeouts.plugin
  timeouts.check timeouts.mutation approval approval.mode docker docker.memory_mb docker.cpus docker.pids docker.network
  preview preview.command preview.app_port preview.network preview.ready_seconds preview.tunnel deploy deploy.dockerfile
  deploy.app_port deploy.health_path deploy.ready_seconds deploy.env agents providers budget budget.max_usd
  budget.max_usd_per_epic rate_limits rate_limits.requests_per_minute rate_limits.tokens_per_minute
  rate_limits.max_concurrent features features.record_llm features.semantic_indexing features.record_patterns
  features.mcp_tools features.best_of_n features.adaptive_search features.refactor features.evolution_proposals
  features.record_training context_budgets context_budgets.repository_map context_budgets.memory
  context_budgets.impact_map context_budgets.import_graph context_budgets.contract_registry
  context_budgets.worker_context memory memory.max_similar memory.max_lessons mcp_servers worker_model worker_login
  worker_login.env worker_login.files worker_login.subscription strategist strategist.cool_down voting voting.samples
  voting.temperature_step decomposer decomposer.compact_above decomposer.prompt_ceiling decomposer.max_retries
  orphan_branch orphan_branch.max_retries reviewer reviewer.panel reviewer.alarm_after security security.sensitive_words
  security.max_mismatches red_team red_team.enabled red_team.merge_with_debt playtest playtest.command playtest.input
  playtest.seconds playtest.expect verification verification.steps profile promotion promotion.changes_per_tier trust
  trust.max_lines trust.surprise_factor trust.max_packages circuit_breaker circuit_breaker.max_failures
  circuit_breaker.max_epic_errors notify retention retention.days retention.epics delivery github github.remote
  github.repository github.api_url executor executor.temporal executor.temporal.address executor.temporal.namespace
  executor.temporal.task_queue executor.temporal.tls executor.temporal.git_remote executor.temporal.heartbeat_seconds
epic: id title description kind acceptance must_pass changes_tests depends_on priority subtasks
forge demo: ""
forge init: ""
forge run: --once --max-tasks --until --allow-escalated --dashboard --dashboard-linger --plain --max-epic-retries
  --isolation --profile
forge task: -d --description --kind --must-pass --changes-tests --max-epic-retries --isolation --profile
forge verify: --base --head --kind --must-pass --changes-tests --claim --mutate --config --isolation --format --profile
forge receipt: --check --config --isolation --format
forge status: --costs --diagnostics --deep
forge events: --epic --after -f --follow
forge logs: ""
forge report: --since
forge approve: --max-epic-retries --isolation --profile
forge reject: --note
forge requeue: --note
forge pause: ""
forge resume: ""
forge revert: ""
forge backlog add: --id -d --description --priority --depends-on --kind --must-pass --changes-tests
forge backlog list: ""
forge backlog unshelve: --note
forge doctor: --baseline
forge preflight: --profile
forge worker: --temporal --namespace --task-queue --tls --toolchains --concurrency --isolation
forge config validate: ""
forge hook install: ""
forge hook run: ""
forge bench history: -n --config
forge watch: ""
forge chat: ""
forge dashboard: --port
forge eval: --only --list --save-baseline --keep --max-usd
forge canary: --only --list --save-baseline --keep --max-usd --replay --against --shadow --threshold --limit
forge canary promote-gate: --sign-off --threshold
forge bench exercises: --out --language --mode --only --limit --isolation --keep
forge bench swe: --clones --out --mode --only --limit --isolation --keep
forge plugin add: --options
forge plugin remove: ""
forge plugin list: ""
forge plugin new: ""
forge image build: --file
forge preview: --port --share
forge deploy: --port --domain --site --public --stop
forge costs: --by --epic
forge purge-index: --all
forge memory migrate: --limit
forge mcp serve: ""
forge mcp import: --force
forge ask: --agent --system-prompt --continue --resume --conversation-id --title --sandbox --isolation --max-turns
  --tools --allowed-tools --disallowed-tools --reasoning-effort --mcp-config --output-schema
forge sleeptime: ""
forge diagnostics: ""
forge tune: ""
forge profiles list: ""
forge scenarios generate: ""
forge trust: ""
forge priority list: ""
forge priority clear: ""
forge clean: ""
forge backlog import: --label
event epic_queued: type spec
event epic_approved: type commit findings
event epic_rejected: type note
event epic_requeued: type note
event epic_reverted: type spec commit
event run_paused: type reason
event run_resumed: type
event run_started: type target isolation worker
event run_finished: type ok reason
event backlog_unreadable: type message
event epic_started: type spec target base
event epic_outcome: type kind cause message advice findings commit url branch
event node_enter: type node plugin
event node_exit: type node plugin ms error
event plan_made: type base subtasks budget notes
event plan_dropped: type findings
event fan_out: type workers
event attempt_started: type attempt
event attempt_built: type id built
event attempt_finished: type id verdict result
event subtask_gathered: type id head branch
event subtask_reopened: type findings repair
event merge_baseline: type receipt
event review_finished: type head findings not_checked
event merge_started: type receipt
event merge_rollback: type reason
event diff_preflight_reject: type lines files budget
event redecompose_budget_consumed: type splits budget
event lines_changed_measurement_failed: type error
event completion_mismatch: type worker model message
event subtask_result_contract_violation: type message
event epic_outcome_lie_prevented: type commit message
event epic_outcome_kind_invalid: type kind
event plugin_failed: type plugin hook message
event deployed: commit port
event model_call: role model input_tokens output_tokens cache_read_tokens cache_write_tokens usd estimate ms
event model_retry: model ms notice
event model_answer_unusable: role fault answer
event usage_limit_pause: until notice
event changes_remembered: changes
event lesson_learned: text about files source
event decomposer_lesson_injected: lessons
event tool_call: role name summary
event conversation_compacted: role before after
event conversation_started: id folder title
event rate_limit: agent status window used resets_at
event decomposer_vote: asked distinct unanimous collapsed
event plan_refused: faults
event sketch_made: sketch estimated_lines
event recovery_advised: action advice
event reviewer_answered: approve findings asked
event reviewer_alarm: streak
event reviewer_disagreement_arbitrated: approvals objections approve
event red_team_broke_it: tests failing
event red_team_merge_with_debt: tests failing
event playtest_finished: ok log
event retrospective_held: proposals invalid
event plan_warning: plugin notice
event tuning_suggested: key value why notice
event plan_validation_skipped: hash
event trust_earned: worker model
event trust_demotion: worker model tier
event calibration_recorded: estimated actual
event calibration_skipped_zero_actual: ""
event calibration_skipped_measurement_failure: ""
event circuit_opened: ""
event priority_cleared: ""
event notify_failed: output
event pull_request_open: url
