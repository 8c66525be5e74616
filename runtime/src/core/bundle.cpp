#include "tenure/bundle.h"

#include "base/text.h"
#include "core/access.h"
#include "core/building.h"
#include "core/bundle_state.h"

#include <unordered_set>

namespace tenure {
namespace {

using namespace core;

ExecutableBundle executable(const ObjectCode &object, std::shared_ptr<Program> program) {
  return Access::wrap<ExecutableBundle>(
      std::make_shared<const LoadedCode>(object.context, std::move(program)));
}

std::vector<KernelId> idsOf(const Image &image) {
  std::vector<KernelId> ids;
  ids.reserve(image.kernels.size());
  for (const Image::Kernel &kernel : image.kernels)
    ids.push_back(Access::wrap<KernelId>(kernel.record));
  return ids;
}

void checkLinkable(const ObjectCode &object, const ObjectCode &first) {
  const Image &image = *object.plan.inputs.front();
  if (object.context != first.context || object.device != first.device)
    fail(Errc::InvalidArgument, "cannot link bundles of different contexts or devices");
  if (const Target &target = first.plan.inputs.front()->target; image.target != target)
    fail(Errc::InvalidArgument, "cannot link code for ", image.target.name(), " with code for ",
         target.name());
  if (!object.linkable)
    fail(Errc::InvalidArgument, "cannot link the image of ", image.origin,
         ": it neither imports nor exports, so it is not an object file");
  for (const auto &input : object.plan.inputs)
    if (!input->globals.empty())
      fail(Errc::InvalidArgument, "cannot link the image of ", input->origin,
           ": that would make a second instance of device global ", input->globals.front());
}

} // namespace

ExecutableBundle ObjectBundle::build() const {
  const ObjectCode &object = *state_;
  ContextState &context = *object.context;
  const std::shared_ptr<Image> &image = object.plan.inputs.front();
  context.checkDevice(object.device);
  auto program =
      sharedProgram(context, object.device, [&](RuntimeState::Lock &) -> std::optional<LinkPlan> {
        if (!image->registered)
          return std::nullopt;
        LinkPlan now = linkPlanFor(context.runtime->registry, *image);
        return now.missing.empty() ? std::optional(std::move(now)) : std::nullopt;
      });
  if (!program) {
    object.plan.checkLinkable();
    program = newProgram(context, object.device, image);
    core::build(context, *program, object.code, object.linkable);
  }
  return executable(object, std::move(program));
}

ExecutableBundle ObjectBundle::link(std::span<const ObjectBundle> bundles) {
  if (bundles.empty())
    fail(Errc::InvalidArgument, "there are no bundles to link");
  const ObjectCode &first = *bundles.front().state_;
  first.context->checkDevice(first.device);
  std::vector<std::string> code;
  std::vector<KernelInfo> kernels;
  std::unordered_set<const Image *> taken;
  std::unordered_set<std::string_view> named;
  // The bundles' own images come first, so that their definitions win over those they import.
  for (const ObjectBundle &bundle : bundles) {
    const ObjectCode &object = *bundle.state_;
    checkLinkable(object, first);
    if (taken.insert(object.plan.inputs.front().get()).second)
      code.push_back(object.code.front());
    for (const auto &[record, traits] : object.plan.inputs.front()->kernels)
      if (named.insert(record->name).second)
        kernels.push_back({record->name, traits});
  }
  for (const ObjectBundle &bundle : bundles)
    for (std::size_t i = 1; i < bundle.state_->code.size(); ++i)
      if (taken.insert(bundle.state_->plan.inputs[i].get()).second)
        code.push_back(bundle.state_->code[i]);
  auto program =
      newProgram(*first.context, first.device,
                 unregisteredImage("a linked bundle", first.plan.inputs.front()->target, kernels));
  core::build(*first.context, *program, code, /*link=*/true);
  return executable(first, std::move(program));
}

std::vector<KernelId> ObjectBundle::kernelIds() const {
  return idsOf(*state_->plan.inputs.front());
}

bool ObjectBundle::linkable() const { return state_->linkable; }

std::vector<KernelId> ExecutableBundle::kernelIds() const { return idsOf(*state_->program->image); }

Kernel ExecutableBundle::kernel(std::string_view name) const {
  Program &program = *state_->program;
  state_->context->checkDevice(program.device);
  for (std::size_t index = 0; index < program.image->kernels.size(); ++index)
    if (program.image->kernels[index].record->name == name)
      return Access::wrap<Kernel>(program.kernel(index));
  fail(Errc::NotFound, "kernel ", name, " is not in the bundle");
}

} // namespace tenure
