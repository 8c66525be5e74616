#pragma once

#include "block_runner.h"
#include "external/external_runtime.h"
#include "gpu/gpu.h"
#include "image_builder.h"
#include "library_pages.h"
#include "tenure/executor/executor.h"
#include "tenure/executor/subject.h"
#include "tenure/scheduler/hooks.h"

namespace tenure::executor {

/// What lasts from one case to the next.
struct ExecutorState {
  ExecutorState(const Setup &setup, RunLog &log, Executor::OnFinding onFinding);
  ExecutorState(const ExecutorState &) = delete;
  ExecutorState &operator=(const ExecutorState &) = delete;
  ~ExecutorState() { scheduler::hooks = {}; }

  /// Returns whether it is suppressed, and so no finding.
  bool found(const model::Violation &violation);
  bool suppresses(const model::Violation &violation);
  void foundInMemory(const scheduler::MemoryError &error);
  void record(const model::Violation &violation);
  /// For a finding after which the case cannot be wound up.
  [[noreturn]] void fatal(const model::Violation &violation);
  [[noreturn]] void stuck(scheduler::StopReason problem, const std::string &message);
  /// The case cannot go on, through no fault of the subject's.
  [[noreturn]] void giveUp(std::string_view why);
  bool claims(std::uint32_t claim) const { return !external || external->claims(claim); }
  bool inBlock() const { return scheduler.current() != scheduler::mainThread; }
  /// Starts it on first use.
  Gpu &gpu() { return startedGpu ? *startedGpu : startedGpu.emplace(setup); }

  const Setup setup;
  RunLog &log;
  Executor::OnFinding onFinding;
  /// The subject's, from `dlopen`.
  void *library;
  /// One of the two is set.
  std::optional<ExternalRuntime> external;
  decltype(&tenureMakeSubject) makeSubject;
  ImageBuilder builder;
  Scheduler scheduler;
  BlockRunner blocks;
  /// None on a GPU or with free threads, where not all threads take turns; nor under ASan.
  std::optional<scheduler::Memory> memory;
  scheduler::Heap heap{::operator delete };
  LibraryPages pages;
  std::optional<Gpu> startedGpu;
  report::Symbolizer symbolizer;
  /// The model has lost track of this case, after a suppressed finding or an undecided block.
  bool pastTheModel = false;
};

} // namespace tenure::executor
