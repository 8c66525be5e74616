#pragma once

#include "external/external_runtime.h"
#include "gpu/gpu.h"
#include "image_builder.h"
#include "library_pages.h"
#include "tenure/executor/executor.h"
#include "tenure/executor/subject.h"
#include "threads/heap.h"
#include "threads/scheduler.h"

namespace tenure::executor {

/// What lasts from one case to the next.
struct ExecutorState {
  ExecutorState(const Setup &setup, RunLog &log, Executor::OnFinding onFinding);

  void found(const model::Violation &violation);
  /// For a finding after which the case cannot be wound up.
  [[noreturn]] void fatal(const model::Violation &violation);
  /// The case cannot go on, through no fault of the subject's.
  [[noreturn]] void giveUp(std::string_view why);
  bool claims(std::uint32_t claim) const { return !external || external->claims(claim); }
  /// Starts it on first use.
  Gpu &gpu() { return startedGpu ? *startedGpu : startedGpu.emplace(setup); }

  const Setup setup;
  RunLog &log;
  Executor::OnFinding onFinding;
  /// One of the two is set.
  std::optional<ExternalRuntime> external;
  decltype(&tenureMakeSubject) makeSubject;
  ImageBuilder builder;
  Scheduler scheduler;
  Heap heap;
  LibraryPages pages;
  std::optional<Gpu> startedGpu;
};

} // namespace tenure::executor
