// tenure's own runtime as a subject, through its SYCL interface. Where a scenario says what SYCL
// cannot (a library's id, a global's name, a callback of the driver's), it looks behind a handle.
#include "sycl/command_dispatcher.h"
#include "sycl/tenure/interop.h"
#include "sycl/tenure/usm.h"
#include "sycl_buffers.h"

namespace tenure::executor {
namespace {

using sycl::bundle_state;
using sycl::detail::Access;
using Objects = sycl::kernel_bundle<bundle_state::object>;
using Executable = sycl::kernel_bundle<bundle_state::executable>;
constexpr sycl::backend offload = sycl::backend::ext_tenure_offload;

sycl::device deviceAt(std::size_t index) { return Access::make<sycl::device>(index); }

const Queue &coreOf(const Subject::Object &queue) {
  return Access::state(as<sycl::queue>(queue))->dispatcher->core;
}

/// Gives the handler the arguments and the local memory of `launch`, and returns its index space.
sycl::nd_range<1> giveArguments(sycl::handler &commands, const Launch &launch) {
  int index = 0;
  for (const auto &[data, size, alignment] : launch.arguments)
    commands.ext_tenure_set_arg(index++, data, size, alignment);
  std::ignore = sycl::local_accessor<std::byte>(launch.localMemory, commands);
  return {std::size_t{launch.groups[0]} * launch.groupSize[0], launch.groupSize[0]};
}

class SyclSubject final : public OwnSubject, public GraphSubject {
public:
  using Object = Subject::Object;

  /// The scenario chooses each queue's mode.
  explicit SyclSubject(const Runtime::Options &options) : OwnSubject(options) {
    unsetenv("TENURE_QUEUES");
  }

  GraphSubject *graph() override { return this; }
  BufferSubject &buffers() override { return buffers_; }

  Object keepContext(const Object &context) override {
    return box(sycl::detail::coreOf(as<sycl::context>(context)));
  }

  Object graphQueue(const Object &context, std::size_t device, Mode mode,
                    const OnError &onError) override {
    using sycl::property_list;
    const sycl::property::queue::in_order inOrder;
    const sycl::ext::tenure::property::queue::concurrent concurrent;
    const property_list properties =
        mode.concurrent ? mode.inOrder ? property_list(concurrent, inOrder) : concurrent
        : mode.inOrder  ? inOrder
                        : property_list();
    const auto handler = [onError](const sycl::exception_list &errors) {
      std::ranges::for_each(errors, onError);
    };
    return unwrapped([&] {
      return box(sycl::queue(as<sycl::context>(context), deviceAt(device), handler, properties));
    });
  }

  Object hostTask(const Object &queue, std::span<const Object *const> after,
                  std::function<void()> task) override {
    return submitAfter(queue, after,
                       [&](sycl::handler &commands) { commands.host_task(std::move(task)); });
  }
  Object transfer(const Object &queue, std::span<const Object *const> after, std::uint32_t &to,
                  const std::uint32_t &from) override {
    return submitAfter(queue, after,
                       [&](sycl::handler &commands) { commands.copy(&from, &to, 1); });
  }
  void join(const Object &object, bool isQueue) override {
    isQueue ? wait(object) : unwrapped([&] { as<sycl::event>(object).wait_and_throw(); });
  }

  Object callSite(std::string_view kernel, LibraryId library) override {
    return box(Access::make<sycl::kernel_id>(std::make_shared<const sycl::detail::KernelName>(
        CallSite{runtime.kernelId(kernel), library, "scenario"})));
  }

  Object context(std::span<const std::size_t> devices) override {
    std::vector<sycl::device> chosen;
    std::ranges::transform(devices, std::back_inserter(chosen), deviceAt);
    return unwrapped([&] { return box(sycl::context(chosen)); });
  }
  Object defaultContext(std::size_t device, ContextId &id) override {
    id = runtime.defaultContext(device).id();
    Object made =
        unwrapped([&] { return box(deviceAt(device).get_platform().khr_get_default_context()); });
    id = idOf(made);
    return made;
  }
  ContextId idOf(const Object &context) override {
    return sycl::detail::coreOf(as<sycl::context>(context)).id();
  }

  std::pair<ContextHandle, DeviceHandle> native(const Object &context,
                                                std::size_t device) override {
    return unwrapped([&] {
      return std::pair(ContextHandle{sycl::get_native<offload>(as<sycl::context>(context))},
                       DeviceHandle{sycl::get_native<offload>(deviceAt(device))});
    });
  }

  Object queue(const Object &context, std::size_t device) override {
    return unwrapped(
        [&] { return box(sycl::queue(as<sycl::context>(context), deviceAt(device))); });
  }

  void launch(const Object &queue, const Object &site, const Launch &launch) override {
    submit(queue, [&](sycl::handler &commands) {
      commands.ext_tenure_launch(giveArguments(commands, launch), as<sycl::kernel_id>(site));
    });
  }

  void launchKernel(const Object &queue, const Object &kernel, const Launch &launch) override {
    submit(queue, [&](sycl::handler &commands) {
      commands.parallel_for(giveArguments(commands, launch), as<sycl::kernel>(kernel));
    });
  }

  Object prepare(const Object &queue, const Object &site) override {
    const auto &on = as<sycl::queue>(queue);
    const auto state = std::make_shared<sycl::detail::KernelState>(on.get_context());
    state->byDevice.emplace_back(
        sycl::detail::indexOf(on.get_device()),
        coreOf(queue).kernel(Access::state(as<sycl::kernel_id>(site))->site));
    return box(Access::make<sycl::kernel>(state));
  }

  void checkAsserts(const Object &queue) override { coreOf(queue).checkAsserts(); }
  void write(const Object &queue, Global global, std::size_t offset,
             const std::uint32_t &value) override {
    coreOf(queue).write(global, offset, std::as_bytes(std::span(&value, 1)));
  }
  void read(const Object &queue, Global global, std::size_t offset, std::uint32_t &value) override {
    coreOf(queue).read(global, offset, std::as_writable_bytes(std::span(&value, 1)));
  }
  void call(const Object &queue, std::function<void()> callback) override {
    coreOf(queue).call(std::move(callback));
  }

  void wait(const Object &queue) override {
    unwrapped([&] { sycl::queue(as<sycl::queue>(queue)).wait_and_throw(); });
  }

  void *allocate(const Object &context, MemoryKind kind, std::size_t size, std::size_t device,
                 std::size_t alignment) override {
    return unwrapped([&] {
      return sycl::aligned_alloc(alignment, size, deviceAt(device), as<sycl::context>(context),
                                 static_cast<sycl::usm::alloc>(kind));
    });
  }
  /// SYCL tells only the kind and the device, so the core gives the rest.
  std::optional<Allocation> allocation(const Object &context, const void *pointer) override {
    const auto &in = as<sycl::context>(context);
    std::optional<Allocation> found = sycl::detail::coreOf(in).allocation(pointer);
    if (found)
      unwrapped([&] {
        found->kind = static_cast<MemoryKind>(sycl::get_pointer_type(found->start, in));
        if (found->kind == MemoryKind::Device || found->kind == MemoryKind::Shared)
          found->device = sycl::detail::indexOf(sycl::get_pointer_device(found->start, in));
      });
    return found;
  }
  void free(const Object &context, void *memory) override {
    unwrapped([&] { sycl::free(memory, as<sycl::context>(context)); });
  }

  void fill(const Object &queue, void *to, std::span<const std::byte> pattern,
            std::size_t size) override {
    std::array<std::byte, 4> word{};
    if (pattern.size() == 1) {
      submit(queue, [&](sycl::handler &commands) {
        commands.memset(to, static_cast<int>(pattern[0]), size);
      });
    } else if (pattern.size() == word.size() && size % word.size() == 0) {
      std::ranges::copy(pattern, word.begin());
      submit(queue, [&](sycl::handler &commands) { commands.fill(to, word, size / word.size()); });
    } else {
      coreOf(queue).fill(to, pattern, size);
    }
  }
  void copyMemory(const Object &queue, void *to, const void *from, std::size_t size) override {
    submit(queue, [&](sycl::handler &commands) { commands.memcpy(to, from, size); });
  }

  Object event(const Object &queue) override {
    return box(submit(queue, [](sycl::handler &) {}));
  }
  void waitForEvent(const Object &event) override {
    unwrapped([&] { as<sycl::event>(event).wait(); });
  }
  bool finished(const Object &event) override {
    return unwrapped([&] {
             return as<sycl::event>(event).get_info<sycl::info::event::command_execution_status>();
           }) == sycl::info::event_command_status::complete;
  }
  void await(const Object &queue, const Object &event) override {
    submit(queue, [&](sycl::handler &commands) { commands.depends_on(as<sycl::event>(event)); });
  }

  Object bundle(const Object &context, const Object &site, std::size_t device) override {
    return unwrapped([&] {
      return box(sycl::get_kernel_bundle<bundle_state::object>(
          as<sycl::context>(context), {deviceAt(device)}, {as<sycl::kernel_id>(site)}));
    });
  }

  Object compile(const Object &context, const Source &source, std::size_t device) override {
    return unwrapped([&] {
      return box(sycl::ext::tenure::compile_source(as<sycl::context>(context), {deviceAt(device)},
                                                   source.text, source.options));
    });
  }

  Object build(const Object &bundle) override {
    return unwrapped([&] { return box(sycl::link(as<Objects>(bundle))); });
  }

  Object link(std::span<const Object *const> bundles) override {
    std::vector<Objects> inputs;
    inputs.reserve(bundles.size());
    for (const Object *bundle : bundles)
      inputs.push_back(as<Objects>(*bundle));
    return unwrapped([&] { return box(sycl::ext::tenure::link_together(inputs)); });
  }

  Object kernel(const Object &bundle, std::string_view name) override {
    return unwrapped(
        [&] { return box(as<Executable>(bundle).ext_tenure_get_kernel(std::string(name))); });
  }

  bool kernelsHoldTheirContext() const override { return true; }

  Object adopt(const Object &context, const NativeKernel &kernel, std::size_t device) override {
    // The box comes first: if this throws, the executor must still own the program.
    auto adopted = std::make_shared<std::optional<sycl::kernel>>();
    *adopted = unwrapped([&] {
      return sycl::ext::tenure::make_kernel(
          {kernel.name, kernel.program.address, kernel.symbol.address, kernel.giveBack},
          as<sycl::context>(context), deviceAt(device));
    });
    return adopted;
  }

  std::vector<std::string> registeredKernels() override {
    return unwrapped([&] { return namesOf(sycl::get_kernel_ids(), &sycl::kernel_id::get_name); });
  }

  Facts inspectContext(const Object &context, std::size_t device) override {
    return {.handles = {{"context", native(context, device).first.address}}};
  }

  Facts inspectQueue(const Object &queue) override {
    void *handle = unwrapped([&] { return sycl::get_native<offload>(as<sycl::queue>(queue)); });
    return {.handles = {{"queue", handle}}};
  }

  Facts inspectSite(const Object &site) override {
    return {.kernels = {as<sycl::kernel_id>(site).get_name()}};
  }

  Facts inspectBundle(const Object &bundle, bool built) override {
    return {.kernels = namesOf(built ? as<Executable>(bundle).get_kernel_ids()
                                     : as<Objects>(bundle).get_kernel_ids(),
                               &sycl::kernel_id::get_name)};
  }

  Facts inspectKernel(const Object &kernel, std::size_t device) override {
    return unwrapped(
        [&] { return factsOf(Access::state(as<sycl::kernel>(kernel))->on(deviceAt(device))); });
  }

private:
  SyclBuffers buffers_;
};

} // namespace
} // namespace tenure::executor

extern "C" TENURE_API void tenureSubjectHasGraph() {}

tenure::executor::Subject *tenureMakeSubject(const tenure::Runtime::Options &options) {
  return new tenure::executor::SyclSubject(options);
}
