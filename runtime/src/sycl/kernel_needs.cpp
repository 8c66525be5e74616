#include "sycl/kernel_needs.h"

#include "base/text.h"
#include "sycl/state.h"
#include "tenure/device_code.h"

#include <atomic>
#include <cstring>
#include <list>
#include <map>

namespace sycl::detail {
namespace {

/// The notes of one library. They are read at the first question, because loading must not fail.
struct NotedLibrary {
  void read();
  void readLine(std::string_view line);

  const Library *library;
  std::string_view unread;
  std::map<std::string, KernelNeeds, std::less<>> kernels{};
  std::vector<std::uint64_t> constants{};
};

struct NotedLibraries {
  std::mutex mutex;
  std::list<NotedLibrary> all;
};

/// Never destroyed, because libraries may unload after this one's statics. Null until a library has
/// notes, so that other programs take no lock.
constinit std::atomic<NotedLibraries *> notedLibraries = nullptr;

void NotedLibrary::read() {
  using tenure::on_device::NeedsNote;
  for (NeedsNote note; unread.size() >= sizeof note;) {
    std::memcpy(&note, unread.data(), sizeof note);
    for (std::string_view text = unread.substr(sizeof note, note.size); !text.empty();)
      readLine(tenure::takeUntil(text, '\n'));
    unread.remove_prefix(std::min(unread.size(), sizeof note + note.size));
  }
}

void NotedLibrary::readLine(std::string_view line) {
  const auto word = [&] { return std::string(tenure::takeUntil(line, ' ')); };
  const auto number = [&] { return tenure::parseNumber<std::uint64_t>(word()).value_or(0); };
  const std::string kind = word();
  if (kind == "constant")
    constants.push_back(number());
  if (kind != "kernel")
    return;
  const std::string name = word();
  const std::uint64_t unit = number();
  KernelAttributes attributes{tenure::Target::named(word())};
  attributes.dimensions = number();
  for (size_t &size : attributes.groupSize)
    size = number();
  attributes.subGroupSize = static_cast<std::uint32_t>(number());
  attributes.aspects = number();
  // The link decides which of these it has.
  for (const std::string &symbol : {name, tenure::on_device::privateName(name, unit)})
    kernels[symbol].byTarget.push_back(attributes);
}

} // namespace

void addNeeds(const Library &library, const char *begin, const char *end) noexcept {
  [[clang::no_destroy]] static NotedLibraries noted;
  notedLibraries.store(&noted, std::memory_order_release);
  const std::scoped_lock lock(noted.mutex);
  if (std::ranges::count(noted.all, &library, &NotedLibrary::library) == 0)
    noted.all.push_back({&library, {begin, end}});
}

void removeNeeds(const Library &library) noexcept {
  NotedLibraries &noted = *notedLibraries.load(std::memory_order_acquire);
  const std::scoped_lock lock(noted.mutex);
  noted.all.remove_if([&](const NotedLibrary &each) { return each.library == &library; });
}

std::shared_ptr<const KernelNeeds> needsOf(const tenure::CallSite &site) {
  NotedLibraries *noted = notedLibraries.load(std::memory_order_acquire);
  if (noted == nullptr)
    return nullptr;
  std::vector<std::pair<const void *, KernelNeeds>> named;
  {
    const std::scoped_lock lock(noted->mutex);
    for (NotedLibrary &each : noted->all) {
      each.read();
      if (const auto found = each.kernels.find(site.kernel.name()); found != each.kernels.end())
        named.emplace_back(each.library->fatBinary,
                           KernelNeeds{found->second.byTarget, each.constants});
    }
  }
  for (auto &[fatBinary, needs] : named)
    if (site.library == tenure::LibraryId::Any ||
        guarded([&] { return tenure::Runtime::current().library(fatBinary); }) == site.library)
      return std::make_shared<const KernelNeeds>(std::move(needs));
  return nullptr;
}

const KernelAttributes &KernelNeeds::on(const device &target) const {
  const tenure::DeviceInfo &info = infoOf(target);
  const auto fit = [&](const KernelAttributes &each) {
    const tenure::Family family = each.code.family();
    return std::tuple(family == info.compileTarget.family(), each.code == info.target,
                      family == info.target.family());
  };
  return *std::ranges::max_element(byTarget, {}, fit);
}

std::string KernelAttributes::objection(const device &target) const {
  using tenure::concat;
  const tenure::DeviceFacts &facts = infoOf(target).facts;
  size_t items = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (groupSize[axis] > facts.groupSizes[axis])
      return concat("needs a work-group size of ", groupSize[axis], ", past the limit of ",
                    facts.groupSizes[axis], " in its dimension");
    items *= groupSize[axis];
  }
  if (items > facts.groupSize)
    return concat("needs a work-group of ", items, ", past the limit of ", facts.groupSize);
  if (subGroupSize != 0 &&
      std::ranges::count(target.get_info<info::device::sub_group_sizes>(), subGroupSize) == 0)
    return concat("needs sub-groups of ", subGroupSize, ", which the device does not have");
  if (subGroupSize != 0 && code.family() != tenure::Family::X86 &&
      subGroupSize != code.subGroupSize())
    return concat("needs sub-groups of ", subGroupSize, ", which code for ", code.name(),
                  " does not have");
  for (unsigned bit = 0; bit < 64 && aspects >> bit != 0; ++bit)
    if ((aspects >> bit & 1) != 0 && !target.has(static_cast<aspect>(bit)))
      return concat("needs aspect ", bit, ", which the device does not have");
  return "";
}

} // namespace sycl::detail
