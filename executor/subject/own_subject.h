// What the subjects that are tenure's own runtime share.
#pragma once

#include "tenure/executor/subject.h"

#include <optional>

namespace tenure::executor {

template <class Handle> Subject::Object box(Handle handle) {
  return std::make_shared<std::optional<Handle>>(std::move(handle));
}

template <class Handle> const Handle &as(const Subject::Object &object) {
  return static_cast<const std::optional<Handle> *>(object.get())->value();
}

/// `name` gives an id's.
template <class Ids, class Name> std::vector<std::string> namesOf(const Ids &ids, Name name) {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const auto &id : ids)
    names.emplace_back(std::invoke(name, id));
  return names;
}

inline Subject::Facts factsOf(const Kernel &kernel) {
  return {.kernels = {kernel.id().name()},
          .handles = {{"program", kernel.nativeProgram().address},
                      {"symbol", kernel.nativeSymbol().address}},
          .largestGroup = kernel.largestGroup()};
}

/// What does not depend on which of tenure's interfaces a subject drives.
class OwnSubject : public Subject {
public:
  explicit OwnSubject(const Runtime::Options &options) : runtime(options), scope_(runtime) {}

  void registerLibrary(const void *start, std::size_t size) override {
    __sycl_register_lib(start, size);
  }
  void unregisterLibrary(const void *start) override { __sycl_unregister_lib(start, 0); }
  std::optional<LibraryId> library(const void *start) override { return runtime.library(start); }

  Object copy(const Object &object) override { return object; }
  void drop(Object &object) override { object.reset(); }
  void shutDown() override { runtime.shutDown(); }
  Snapshot snapshot() override { return runtime.snapshot(); }
  std::vector<std::string> sharedNames(const std::function<void(Snapshot &)> &rename) override {
    Snapshot now = runtime.snapshot();
    rename(now);
    return describeSharedNames(now);
  }

protected:
  Runtime runtime;

private:
  Runtime::Scope scope_;
};

} // namespace tenure::executor
