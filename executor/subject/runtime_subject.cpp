// tenure's own runtime as a subject. It uses nothing but the public interface.
#include "own_subject.h"

namespace tenure::executor {
namespace {

class RuntimeSubject final : public OwnSubject {
public:
  using OwnSubject::OwnSubject;

  Object callSite(std::string_view kernel, LibraryId library) override {
    return box(CallSite{runtime.kernelId(kernel), library, "scenario"});
  }

  Object context(std::span<const std::size_t> devices) override {
    return box(runtime.createContext(devices));
  }
  Object defaultContext(std::size_t device, ContextId &id) override {
    Context context = runtime.defaultContext(device);
    id = context.id();
    return box(std::move(context));
  }
  ContextId idOf(const Object &context) override { return as<Context>(context).id(); }

  std::pair<ContextHandle, DeviceHandle> native(const Object &context,
                                                std::size_t device) override {
    return {as<Context>(context).native(), runtime.devices().at(device).handle};
  }

  Object queue(const Object &context, std::size_t device) override {
    return box(as<Context>(context).createQueue(device));
  }

  void launch(const Object &queue, const Object &site, const Launch &launch) override {
    as<Queue>(queue).launch(as<CallSite>(site), launch);
  }

  void launchKernel(const Object &queue, const Object &kernel, const Launch &launch) override {
    as<Queue>(queue).launch(as<Kernel>(kernel), launch);
  }

  Object prepare(const Object &queue, const Object &site) override {
    return box(as<Queue>(queue).kernel(as<CallSite>(site)));
  }

  void write(const Object &queue, Global global, std::size_t offset,
             const std::uint32_t &value) override {
    as<Queue>(queue).write(global, offset, std::as_bytes(std::span(&value, 1)));
  }

  void read(const Object &queue, Global global, std::size_t offset, std::uint32_t &value) override {
    as<Queue>(queue).read(global, offset, std::as_writable_bytes(std::span(&value, 1)));
  }

  void wait(const Object &queue) override { as<Queue>(queue).wait(); }
  void checkAsserts(const Object &queue) override { as<Queue>(queue).checkAsserts(); }

  void *allocate(const Object &context, MemoryKind kind, std::size_t size, std::size_t device,
                 std::size_t alignment) override {
    return as<Context>(context).allocate(kind, size, device, alignment);
  }
  std::optional<Allocation> allocation(const Object &context, const void *pointer) override {
    return as<Context>(context).allocation(pointer);
  }
  void free(const Object &context, void *memory) override { as<Context>(context).free(memory); }

  void fill(const Object &queue, void *to, std::span<const std::byte> pattern,
            std::size_t size) override {
    as<Queue>(queue).fill(to, pattern, size);
  }

  void copyMemory(const Object &queue, void *to, const void *from, std::size_t size) override {
    as<Queue>(queue).copy(to, from, size);
  }

  void call(const Object &queue, std::function<void()> callback) override {
    as<Queue>(queue).call(std::move(callback));
  }

  Object event(const Object &queue) override { return box(as<Queue>(queue).event()); }
  void waitForEvent(const Object &event) override { as<Event>(event).wait(); }
  bool finished(const Object &event) override { return as<Event>(event).finished(); }
  void await(const Object &queue, const Object &event) override {
    as<Queue>(queue).waitFor(as<Event>(event));
  }

  Object bundle(const Object &context, const Object &site, std::size_t device) override {
    return box(as<Context>(context).bundle(as<CallSite>(site), device));
  }

  Object compile(const Object &context, const Source &source, std::size_t device) override {
    return box(as<Context>(context).compile(source, device));
  }

  Object build(const Object &bundle) override { return box(as<ObjectBundle>(bundle).build()); }

  Object link(std::span<const Object *const> bundles) override {
    std::vector<ObjectBundle> inputs;
    inputs.reserve(bundles.size());
    for (const Object *bundle : bundles)
      inputs.push_back(as<ObjectBundle>(*bundle));
    return box(ObjectBundle::link(inputs));
  }

  Object kernel(const Object &bundle, std::string_view name) override {
    return box(as<ExecutableBundle>(bundle).kernel(name));
  }

  Object adopt(const Object &context, const NativeKernel &kernel, std::size_t device) override {
    // The box comes first: if this throws, the executor must still own the program.
    auto adopted = std::make_shared<std::optional<Kernel>>();
    *adopted = as<Context>(context).adopt(kernel, device);
    return adopted;
  }

  std::vector<std::string> registeredKernels() override {
    return namesOf(runtime.kernelIds(), &KernelId::name);
  }

  Facts inspectContext(const Object &context, std::size_t device) override {
    const ContextHandle handle = as<Context>(context).native();
    std::ignore = runtime.hasDoubles(device);
    return {.handles = {{"context", handle.address}}};
  }

  Facts inspectQueue(const Object &queue) override {
    return {.handles = {{"queue", as<Queue>(queue).native().address}}};
  }

  Facts inspectSite(const Object &site) override {
    return {.kernels = {as<CallSite>(site).kernel.name()}};
  }

  Facts inspectBundle(const Object &bundle, bool built) override {
    if (built)
      return {.kernels = namesOf(as<ExecutableBundle>(bundle).kernelIds(), &KernelId::name)};
    return {.kernels = namesOf(as<ObjectBundle>(bundle).kernelIds(), &KernelId::name),
            .linkable = as<ObjectBundle>(bundle).linkable()};
  }

  Facts inspectKernel(const Object &kernel, std::size_t /*device*/) override {
    return factsOf(as<Kernel>(kernel));
  }
};

} // namespace
} // namespace tenure::executor

tenure::executor::Subject *tenureMakeSubject(const tenure::Runtime::Options &options) {
  return new tenure::executor::RuntimeSubject(options);
}
