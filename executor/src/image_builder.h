#pragma once

#include "tenure/executor/run_log.h"
#include "tenure/toolchain.h"

namespace tenure::executor {

/// Makes a scenario's code, and is the subject's toolchain: light, or really compiled.
///
/// Real code is always x86-64, so that the mock can run it. An image for another target only poses
/// as that, and an unbuildable one is always light.
class ImageBuilder final : public Toolchain {
public:
  /// Each image that is made counts as progress on `log`, so that compiling many is no hang.
  ImageBuilder(bool real, const Settings &settings, RunLog &log);

  /// A loadable image, or an object file if it exports or imports.
  std::string code(const model::Script &script, const model::Image &image);
  Source source(const model::Script &script, const model::Image &image) const;
  std::string container(const model::Script &script, const model::Library &library);
  std::string sharedLibrary(const model::Script &script, const model::Library &library);

  DeviceObject compile(const Source &source, const Target &target) override;
  std::string link(std::span<const std::string> objects, const Target &target) override;

private:
  Settings settings_;
  RunLog &log_;
  /// Null for light code.
  std::shared_ptr<Toolchain> system_;
};

} // namespace tenure::executor
