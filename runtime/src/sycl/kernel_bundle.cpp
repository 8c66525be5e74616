// A SYCL bundle is a list of the core's, which are each of one image for one device.
#include "core/access.h"
#include "core/bundle_state.h"
#include "sycl/state.h"

#include <cstring>
#include <set>
#include <variant>

namespace sycl {
namespace detail {

struct BundleState {
  struct Part {
    const tenure::core::Image &image() const;
    friend bool operator==(const Part &a, const Part &b) {
      return a.target == b.target && &a.image() == &b.image();
    }

    device target;
    std::variant<tenure::ObjectBundle, tenure::ExecutableBundle> code;
    /// Those of the image's kernels whose attributes suit the device.
    std::vector<kernel_id> ids;
    tenure::LibraryId library;
  };

  /// What may change after the bundle is made.
  struct Later {
    template <bundle_state State> using Images = std::vector<device_image<State>>;

    std::mutex mutex;
    Constants constants;
    /// Filled at the first `begin`.
    std::tuple<Images<bundle_state::input>, Images<bundle_state::object>,
               Images<bundle_state::executable>>
        images;
  };

  context in;
  std::vector<device> devices;
  std::vector<Part> parts;
  std::unique_ptr<Later> later = std::make_unique<Later>();
};

const tenure::core::Image &BundleState::Part::image() const {
  if (const auto *object = std::get_if<tenure::ObjectBundle>(&code))
    return *tenure::Access::state(*object)->plan.inputs.front();
  return *tenure::Access::state(std::get<tenure::ExecutableBundle>(code))->program->image;
}

namespace {

using Part = BundleState::Part;

const tenure::CallSite &siteOf(const kernel_id &id) { return Access::state(id)->site; }

bool attributesSuit(const kernel_id &id, const device &target) {
  const std::shared_ptr<const KernelNeeds> &needs = Access::state(id)->needs;
  return !needs || needs->on(target).objection(target).empty();
}

template <class Code>
Part partOf(const device &target, Code code, tenure::LibraryId library = tenure::LibraryId::Any) {
  std::vector<kernel_id> ids;
  for (tenure::KernelId &each : code.kernelIds())
    if (kernel_id id = idFor({std::move(each), library, {}}); attributesSuit(id, target))
      ids.push_back(std::move(id));
  return {target, std::move(code), std::move(ids), library};
}

Bundle bundleFrom(BundleState state) {
  return Access::make<Bundle>(std::make_shared<const BundleState>(std::move(state)));
}

/// The same context, devices and constants, and no parts yet.
BundleState like(const Bundle &bundle) {
  BundleState state{bundle.get_context(), Access::state(bundle)->devices, {}};
  state.later->constants = constantsOf(bundle);
  return state;
}

BundleState emptyBundle(const context &in, const std::vector<device> &devices) {
  if (devices.empty())
    raise(errc::invalid, "a kernel bundle needs a device");
  BundleState state{in, {}, {}};
  for (const device &target : devices) {
    checkMember(in, target);
    if (std::ranges::count(state.devices, target) == 0)
      state.devices.push_back(target);
  }
  return state;
}

/// A linked program has ids of its own, so a kernel is known by its name. Null if it is not there.
const kernel_id *findIn(const Part &part, const std::string &name) {
  const auto found = std::ranges::find(part.ids, name, &kernel_id::get_name);
  return found != part.ids.end() ? &*found : nullptr;
}

/// Nothing if no image of the kernel suits the device.
std::optional<tenure::ObjectBundle> imageFor(const context &in, const kernel_id &id,
                                             const device &target) {
  if (!attributesSuit(id, target))
    return std::nullopt;
  try {
    return coreOf(in).bundle(siteOf(id), indexOf(target));
  } catch (const tenure::Error &error) {
    if (error.code() != tenure::Errc::NotFound)
      translate(error);
    return std::nullopt;
  }
}

/// An image may come twice, each time with the imports that were loaded when its bundle was made.
BundleState concatenated(const std::vector<Bundle> &bundles) {
  if (bundles.empty())
    raise(errc::invalid, "there are no kernel bundles");
  BundleState state = like(bundles.front());
  for (const Bundle &bundle : bundles) {
    const BundleState &next = *Access::state(bundle);
    if (next.in != state.in || !std::ranges::is_permutation(next.devices, state.devices))
      raise(errc::invalid, "the kernel bundles are of different contexts or devices");
    std::ranges::copy(next.parts, std::back_inserter(state.parts));
    state.later->constants.words.merge(constantsOf(bundle).words);
  }
  return state;
}

Bundle link(const Bundle &bundle, bool all) {
  BundleState state = like(bundle);
  guarded([&] {
    for (const device &target : state.devices) {
      std::vector<tenure::ObjectBundle> together;
      for (const Part &part : Access::state(bundle)->parts) {
        const auto &object = std::get<tenure::ObjectBundle>(part.code);
        if (part.target == target && (all || object.linkable()))
          together.push_back(object);
        else if (part.target == target)
          state.parts.push_back(partOf(target, object.build(), part.library));
      }
      if (!together.empty())
        state.parts.push_back(partOf(target, tenure::ObjectBundle::link(together)));
    }
  });
  return bundleFrom(std::move(state));
}

/// A bundle for each image, with the parts of all the devices that use that.
std::vector<Bundle> split(const Bundle &bundle) {
  std::vector<BundleState> images;
  for (const Part &part : Access::state(bundle)->parts) {
    const auto same = std::ranges::find(
        images, &part.image(), [](const BundleState &each) { return &each.parts.front().image(); });
    (same != images.end() ? *same : images.emplace_back(like(bundle))).parts.push_back(part);
  }
  std::vector<Bundle> bundles;
  bundles.reserve(images.size());
  for (BundleState &image : images)
    bundles.push_back(bundleFrom(std::move(image)));
  return bundles;
}

template <bundle_state State> std::pair<const void *, const void *> imagesOf(const Bundle &bundle) {
  std::vector<device_image<State>> made;
  for (const Bundle &image : split(bundle))
    made.push_back(Access::make<device_image<State>>(image));
  BundleState::Later &later = *Access::state(bundle)->later;
  const std::scoped_lock lock(later.mutex);
  auto &kept = std::get<decltype(made)>(later.images);
  if (kept.empty())
    kept.swap(made);
  return {kept.data(), kept.data() + kept.size()};
}

/// Whether `holds` for the key of a specialization constant that the bundle's code reads.
template <class Holds> bool anyConstant(const BundleState &bundle, const Holds &holds) {
  for (const Part &part : bundle.parts)
    for (const kernel_id &id : part.ids)
      if (const auto &needs = Access::state(id)->needs;
          needs && std::ranges::any_of(needs->constants, holds))
        return true;
  return false;
}

} // namespace

Bundle bundleOf(const context &in, const std::vector<device> &devices,
                const std::vector<kernel_id> *ids) {
  BundleState state = emptyBundle(in, devices);
  std::set<std::tuple<size_t, const std::string *, tenure::LibraryId>> covered;
  for (const kernel_id &id : ids != nullptr ? *ids : get_kernel_ids()) {
    const tenure::CallSite &site = siteOf(id);
    bool suits = false;
    for (const device &target : state.devices) {
      if (covered.contains({indexOf(target), &site.kernel.name(), site.library})) {
        suits = true;
      } else if (std::optional<tenure::ObjectBundle> image = imageFor(in, id, target)) {
        suits = true;
        for (const kernel_id &each :
             state.parts.emplace_back(partOf(target, std::move(*image), site.library)).ids)
          covered.emplace(indexOf(target), &siteOf(each).kernel.name(), site.library);
      }
    }
    if (!suits && ids != nullptr)
      raise(errc::invalid,
            "no registered image of kernel " + site.kernel.name() + " suits the devices");
  }
  return bundleFrom(std::move(state));
}

bool hasBundle(const context &in, const std::vector<device> &devices,
               const std::vector<kernel_id> &ids) {
  const BundleState state = emptyBundle(in, devices);
  return std::ranges::all_of(ids, [&](const kernel_id &id) {
    return std::ranges::any_of(
        state.devices, [&](const device &target) { return imageFor(in, id, target).has_value(); });
  });
}

std::vector<device> commonDevices(const std::vector<Bundle> &bundles) {
  std::vector<device> common =
      bundles.empty() ? std::vector<device>() : Access::state(bundles[0])->devices;
  for (const Bundle &bundle : bundles)
    std::erase_if(common, [&](const device &target) {
      return std::ranges::count(Access::state(bundle)->devices, target) == 0;
    });
  return common;
}

Bundle joined(const std::vector<Bundle> &bundles) {
  BundleState state = concatenated(bundles);
  for (Part &part : std::exchange(state.parts, {}))
    if (std::ranges::count(state.parts, part) == 0)
      state.parts.push_back(std::move(part));
  return bundleFrom(std::move(state));
}

Bundle narrowed(const Bundle &bundle, const std::vector<device> &devices) {
  BundleState state = emptyBundle(bundle.get_context(), devices);
  state.later->constants = constantsOf(bundle);
  for (const device &target : state.devices)
    if (std::ranges::count(Access::state(bundle)->devices, target) == 0)
      raise(errc::invalid, "the device is not one of the kernel bundle's");
  for (const Part &part : Access::state(bundle)->parts)
    if (std::ranges::count(state.devices, part.target) != 0)
      state.parts.push_back(part);
  return bundleFrom(std::move(state));
}

Bundle filtered(const Bundle &bundle, const std::function<bool(const Bundle &)> &keep) {
  BundleState state = like(bundle);
  for (const Bundle &image : split(bundle))
    if (keep(image))
      std::ranges::copy(Access::state(image)->parts, std::back_inserter(state.parts));
  return bundleFrom(std::move(state));
}

Bundle built(const Bundle &bundle) {
  BundleState state = like(bundle);
  for (const Part &part : Access::state(bundle)->parts)
    state.parts.push_back(partOf(
        part.target, guarded([&] { return std::get<tenure::ObjectBundle>(part.code).build(); }),
        part.library));
  return bundleFrom(std::move(state));
}

Bundle linked(const Bundle &bundle) { return link(bundle, /*all=*/false); }

bool Bundle::empty() const noexcept { return state_->parts.empty(); }
context Bundle::get_context() const noexcept { return state_->in; }
std::vector<device> Bundle::get_devices() const noexcept { return state_->devices; }

std::vector<kernel_id> Bundle::get_kernel_ids() const {
  std::vector<kernel_id> ids;
  std::set<std::string_view> names;
  for (const Part &part : state_->parts)
    for (const kernel_id &id : part.ids)
      if (names.insert(id.get_name()).second)
        ids.push_back(id);
  return ids;
}

bool Bundle::has_kernel(const kernel_id &id) const noexcept {
  return std::ranges::any_of(state_->devices,
                             [&](const device &target) { return has_kernel(id, target); });
}

bool Bundle::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return std::ranges::any_of(state_->parts, [&](const Part &part) {
    return part.target == target && findIn(part, siteOf(id).kernel.name()) != nullptr;
  });
}

bool Bundle::equals(const Bundle &other) const noexcept {
  return state_->in == other.state_->in &&
         std::ranges::is_permutation(state_->devices, other.state_->devices) &&
         std::ranges::is_permutation(state_->parts, other.state_->parts);
}

std::pair<const void *, const void *> Bundle::images(bundle_state state) const {
  using enum bundle_state;
  if (state == input)
    return imagesOf<input>(*this);
  return state == object ? imagesOf<object>(*this) : imagesOf<executable>(*this);
}

bool Bundle::contains_specialization_constants() const noexcept {
  return anyConstant(*state_, [](std::uint64_t /*key*/) { return true; });
}

bool Bundle::usesConstant(std::uint64_t key) const noexcept {
  return anyConstant(*state_, [&](std::uint64_t each) { return each == key; });
}

bool Bundle::readConstant(std::uint64_t key, void *to, size_t size) const {
  const std::scoped_lock lock(state_->later->mutex);
  const void *value = state_->later->constants.find(key);
  if (value != nullptr)
    std::memcpy(to, value, size);
  return value != nullptr;
}

void Bundle::setConstant(std::uint64_t key, const void *value, size_t size) {
  const std::scoped_lock lock(state_->later->mutex);
  state_->later->constants.set(key, value, size);
}

Constants constantsOf(const Bundle &bundle) {
  BundleState::Later &later = *Access::state(bundle)->later;
  const std::scoped_lock lock(later.mutex);
  return later.constants;
}

kernel Bundle::kernelNamed(const std::string &name) const { return kernelIn(*this, name); }

kernel kernelIn(const Bundle &bundle, const std::string &name) {
  KernelState state{bundle.get_context(), {}, bundle, {}};
  for (const std::string &symbol : {name, tenure::kernelSymbol(name)})
    for (const Part &part : Access::state(bundle)->parts)
      if (const kernel_id *id = findIn(part, symbol)) {
        state.needs = Access::state(*id)->needs;
        state.byDevice.emplace_back(
            indexOf(part.target),
            guarded([&] { return std::get<tenure::ExecutableBundle>(part.code).kernel(symbol); }));
      }
  if (state.byDevice.empty())
    raise(errc::invalid, "kernel " + name + " is not in the bundle");
  return Access::make<kernel>(std::make_shared<const KernelState>(std::move(state)));
}

} // namespace detail

bool is_compatible(const std::vector<kernel_id> &ids, const device &target) {
  const context in = target.get_platform().khr_get_default_context();
  return std::ranges::all_of(
      ids, [&](const kernel_id &id) { return detail::imageFor(in, id, target).has_value(); });
}

namespace ext::tenure {

kernel_bundle<bundle_state::object> compile_source(const context &in,
                                                   const std::vector<device> &devices,
                                                   const std::string &text,
                                                   const std::vector<std::string> &options) {
  detail::BundleState state = detail::emptyBundle(in, devices);
  for (const device &target : state.devices)
    state.parts.push_back(detail::partOf(target, detail::guarded([&] {
                                           return detail::coreOf(in).compile(
                                               {text, options}, detail::indexOf(target));
                                         })));
  return detail::inState<bundle_state::object>(detail::bundleFrom(std::move(state)));
}

kernel_bundle<bundle_state::executable>
link_together(const std::vector<kernel_bundle<bundle_state::object>> &bundles) {
  return detail::inState<bundle_state::executable>(detail::link(
      detail::bundleFrom(detail::concatenated({bundles.begin(), bundles.end()})), /*all=*/true));
}

} // namespace ext::tenure
} // namespace sycl
