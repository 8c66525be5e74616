#pragma once

#include "tenure/executor/executor.h"
#include "tenure/mock/light_image.h"

namespace tenure::executor {

/// A GPU's image that does what a light one says. Its kernels all take `mock::ProbeArguments`.
struct ProbeImage {
  struct Symbol {
    /// In the light image, and in this one.
    std::string light, real;
    SymbolKind kind;
    model::ProbeSignature traits;
  };

  std::string code;
  std::vector<Symbol> symbols;
};

/// The machine's first GPU, started once for all the cases of a process.
class Gpu {
public:
  explicit Gpu(const Setup &setup);
  Gpu(const Gpu &) = delete;
  Gpu &operator=(const Gpu &) = delete;
  ~Gpu();

  Offload &driver() const { return *driver_; }
  DeviceHandle device() const { return device_; }

  /// The prebuilt probe, with the tags of `units` written into its data. So what a kernel reports
  /// comes from the program that the driver loaded. Throws if they have too many symbols.
  ProbeImage translate(std::span<const mock::LightObjectFile> units) const;

  /// Zeroed host memory that a kernel can write to.
  model::ProbeResult *borrowResult();
  void giveBack(model::ProbeResult *result) { spareResults_.push_back(result); }

private:
  std::shared_ptr<Offload> driver_;
  DeviceHandle device_;
  ContextHandle context_;
  std::string probe_;
  /// Where in its bytes each field of its stamps is.
  std::vector<std::size_t> fieldsAt_;
  std::vector<MemoryHandle> pages_;
  std::vector<model::ProbeResult *> spareResults_;
};

} // namespace tenure::executor
