// The kernels of x86-64 images.
#include "code.h"
#include "loaded_image.h"
#include "tenure/mock/watcher.h"
#include "work_items.h"

#include <elf.h>
#include <list>
#include <mutex>

namespace tenure::mock {
namespace {

using on_device::KernelDescription;
using on_device::KernelForm;

constexpr std::size_t largestArguments = 4096;

/// A launch's arguments, and what to call with them.
struct BoundKernel {
  void *function;
  AlignedBytes arguments;
  KernelCall::Entry entry;
};

/// A plain kernel takes its closure by value, on the stack. A larger block in its place does as
/// well.
template <std::size_t Size> BoundKernel bind(void *function, std::span<const std::byte> arguments) {
  struct Block {
    alignas(64) std::array<std::byte, Size> bytes;
  };
  if constexpr (Size < largestArguments)
    if (arguments.size() > Size)
      return bind<Size * 4>(function, arguments);
  BoundKernel bound{function, {Size, alignof(Block)}, [](const void *self, auto *, auto *) {
                      const auto &kernel = *static_cast<const BoundKernel *>(self);
                      reinterpret_cast<void (*)(Block)>(kernel.function)(
                          *reinterpret_cast<const Block *>(kernel.arguments.data()));
                    }};
  std::ranges::copy(arguments, bound.arguments.zeroed().data());
  return bound;
}

class NativeCode final : public Code {
public:
  NativeCode(std::string_view image, unsigned subGroupSize)
      : image_(image),
        slot_(reinterpret_cast<Slot>(image_.find("tenureSharedItemSlot", STT_FUNC).data())),
        subGroupSize_(image_.find("tenureSharedAnySubGroupSize", STT_FUNC).data() != nullptr
                          ? subGroupSize
                          : on_device::MockGroup::lanes) {
    if (watcher == nullptr)
      return;
    // Only an instrumented image lists its globals.
    const std::span<std::byte> list = image_.find("tenureSharedGlobals", STT_OBJECT);
    struct Global {
      std::byte *address;
      std::size_t size;
    };
    for (const auto [address, size] :
         std::span(reinterpret_cast<const Global *>(list.data()), list.size() / sizeof(Global))) {
      watcher->addGlobal({address, size});
      image_.keepMapped();
    }
  }

  Kernel kernel(const char *name) override {
    void *function = image_.find(name, STT_FUNC).data();
    if (function == nullptr)
      return {};
    const auto *description = reinterpret_cast<const KernelDescription *>(
        image_.find((std::string(on_device::descriptionPrefix) + name).c_str(), STT_OBJECT).data());
    if (watcher != nullptr && description != nullptr)
      watcher->describe(*description);
    return [this, function, description](const Launch &launch) -> Result<std::function<void()>> {
      const std::vector<std::byte> arguments = pack(launch.arguments);
      if (arguments.size() > largestArguments)
        return Status{Errc::InvalidSize, "the arguments are larger than 4096 bytes"};
      return std::function<void()>(
          [this, description, launch, watched = watchWork(),
           bound = std::make_shared<BoundKernel>(bind<64>(function, arguments))] {
            run(launch, *bound, description != nullptr ? *description : KernelDescription{},
                (watched ? watched->launch(description) : nullptr).get());
          });
    };
  }

  std::span<std::byte> global(const char *name) override { return image_.find(name, STT_OBJECT); }

private:
  using Slot = on_device::MockItem **(*)();

  /// Queues may run one program's kernels at once, so each launch borrows fibers of its own.
  void run(const Launch &launch, const BoundKernel &bound, const KernelDescription &description,
           validation::KernelWatcher *watching) {
    std::list<WorkItems> borrowed;
    if (const std::scoped_lock lock(mutex_); !spare_.empty())
      borrowed.splice(borrowed.end(), spare_, spare_.begin());
    on_device::MockItem *unread = nullptr;
    const bool plain = description.form == KernelForm::Plain;
    (borrowed.empty() ? borrowed.emplace_back() : borrowed.front())
        .run(launch,
             {.entry = plain ? bound.entry : reinterpret_cast<KernelCall::Entry>(bound.function),
              .closure = plain ? static_cast<const void *>(&bound) : bound.arguments.data(),
              .runsRows = description.form == KernelForm::Row,
              .subGroupSize =
                  description.subGroupSize != 0 ? description.subGroupSize : subGroupSize_,
              .slot = slot_ != nullptr ? slot_() : &unread,
              .watcher = description.instrumented ? watching : nullptr});
    const std::scoped_lock lock(mutex_);
    spare_.splice(spare_.end(), borrowed);
  }

  LoadedImage image_;
  Slot slot_;
  unsigned subGroupSize_;
  std::mutex mutex_;
  std::list<WorkItems> spare_;
};

} // namespace

std::unique_ptr<Code> loadNative(std::string_view sharedObject, unsigned subGroupSize) {
  return std::make_unique<NativeCode>(sharedObject, subGroupSize);
}

} // namespace tenure::mock
