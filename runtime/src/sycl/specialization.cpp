// What goes to a kernel through the device's memory: the values of specialization constants, from a
// handler or a bundle, and a function object that is too large for an argument.
#include "sycl/command_dispatcher.h"
#include "sycl/tenure/buffer.h"

#include <cstring>
#include <span>

namespace sycl {
namespace {

void checkHasNoBundle(const detail::Command &command) {
  if (command.bundle)
    detail::raise(errc::invalid,
                  "a command group that uses a kernel bundle has the bundle's constants");
}

} // namespace

void detail::Constants::set(std::uint64_t key, const void *value, size_t size) {
  std::vector<std::uint64_t> padded((size + 7) / 8);
  std::memcpy(padded.data(), value, size);
  words[key] = std::move(padded);
}

const void *detail::Constants::find(std::uint64_t key) const {
  const auto found = words.find(key);
  return found != words.end() ? found->second.data() : nullptr;
}

void handler::setConstant(std::uint64_t key, const void *value, size_t size) {
  checkHasNoBundle(state_);
  if (!state_.constants)
    state_.constants = std::make_shared<detail::Constants>();
  state_.constants->set(key, value, size);
}

const void *handler::constant(std::uint64_t key) const {
  checkHasNoBundle(state_);
  return state_.constants ? state_.constants->find(key) : nullptr;
}

// The copy is a buffer that nothing else holds, so it goes when the command is over.
const void *handler::copyToDevice(const void *bytes, size_t size, size_t alignment) {
  const auto *first = static_cast<const std::byte *>(bytes);
  const auto own = std::make_shared<std::vector<std::byte>>(first, first + size);
  const range<1> all(size);
  auto copy = detail::Access::make<buffer<std::byte>>(
      detail::makeBuffer({1, all, all}, alignment,
                         {detail::HostData::Kind::Copied, own->data(), own}, {}, {}),
      all, buffer_allocator<std::byte>());
  return accessor(copy, *this, read_only).get_pointer();
}

const std::uint64_t *handler::constantsOnDevice() {
  detail::Constants constants;
  if (state_.bundle)
    constants = detail::constantsOf(*state_.bundle);
  else if (state_.constants)
    constants = *state_.constants;
  if (constants.words.empty())
    return nullptr;
  std::vector<std::uint64_t> words;
  for (const auto &[key, value] : constants.words) {
    words.insert(words.end(), {key, value.size()});
    words.insert(words.end(), value.begin(), value.end());
  }
  words.insert(words.end(), {0, 0});
  return static_cast<const std::uint64_t *>(
      copyToDevice(words.data(), std::span(words).size_bytes(), alignof(std::uint64_t)));
}

} // namespace sycl
