#pragma once

#include "executor/library_pages.h"
#include "executor/workshop.h"
#include "foreign/foreign.h"
#include "gpu/gpu.h"
#include "tenure/scenarios/executor.h"
#include "tenure/scenarios/subject.h"
#include "threads/heap.h"
#include "threads/scheduler.h"

namespace tenure::scenario {

/// What lasts from one case to the next.
struct Executor::Stage {
  Stage(const Setup &setup, Trail &trail, OnFinding onFinding);

  void found(const model::Violation &violation);
  /// For a finding after which the case cannot be wound up.
  [[noreturn]] void fatal(const model::Violation &violation);
  /// The case cannot go on, through no fault of the subject's.
  [[noreturn]] void giveUp(std::string_view why);
  bool claims(std::uint32_t claim) const { return !foreign || foreign->claims(claim); }
  /// Starts it on first use.
  Gpu &gpu() { return startedGpu ? *startedGpu : startedGpu.emplace(setup); }

  const Setup setup;
  Trail &trail;
  OnFinding onFinding;
  /// One of the two is set.
  std::optional<Foreign> foreign;
  decltype(&tenureMakeSubject) makeSubject;
  Workshop workshop;
  Scheduler scheduler;
  Heap heap;
  LibraryPages pages;
  std::optional<Gpu> startedGpu;
};

} // namespace tenure::scenario
