// Output from kernels, all through `printf`.
#pragma once

#include "sycl/tenure/handler.h"

#include <cstdio>

namespace sycl {

namespace ext::oneapi::experimental {
template <class... Arguments> int printf(const char *format, Arguments... arguments) {
  return std::printf(format, arguments...);
}
} // namespace ext::oneapi::experimental

enum class stream_manipulator : std::uint8_t {
  flush,
  endl,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};
inline constexpr auto flush = stream_manipulator::flush;
inline constexpr auto endl = stream_manipulator::endl;
inline constexpr auto dec = stream_manipulator::dec;
inline constexpr auto hex = stream_manipulator::hex;
inline constexpr auto oct = stream_manipulator::oct;
inline constexpr auto noshowbase = stream_manipulator::noshowbase;
inline constexpr auto showbase = stream_manipulator::showbase;
inline constexpr auto noshowpos = stream_manipulator::noshowpos;
inline constexpr auto showpos = stream_manipulator::showpos;
inline constexpr auto fixed = stream_manipulator::fixed;
inline constexpr auto scientific = stream_manipulator::scientific;
inline constexpr auto hexfloat = stream_manipulator::hexfloat;
inline constexpr auto defaultfloat = stream_manipulator::defaultfloat;

namespace detail {

struct Precision {
  int digits;
};
struct Width {
  int characters;
};

/// What the manipulators have set, as the parts of a `printf` conversion.
struct StreamFormat {
  void apply(stream_manipulator manipulator) {
    constexpr char letters[] = "  dxo    feag";
    const char letter = letters[static_cast<size_t>(manipulator)];
    if (manipulator >= fixed)
      notation = letter;
    else if (manipulator >= noshowpos)
      sign = manipulator == showpos;
    else if (manipulator >= noshowbase)
      prefix = manipulator == showbase;
    else if (manipulator >= dec)
      base = letter;
  }

  /// `plain` is the conversion if no manipulator has changed anything.
  template <class T> void print(const char *plain, char letter, T value) {
    constexpr bool real = std::is_floating_point_v<T>;
    if (letter == plain[real ? 1 : 3] && !sign && width <= 0 && (!real || precision < 0))
      return static_cast<void>(std::printf(plain, value));
    char format[16]{};
    char *next = format;
    const auto put = [&](bool wanted, char character) {
      wanted ? void(*next++ = character) : void();
    };
    const auto putNumber = [&](int number) {
      number = number < 999 ? number : 999;
      for (int unit = 100; unit != 0; unit /= 10)
        put(number >= unit, static_cast<char>('0' + (number / unit % 10)));
    };
    put(true, '%'), put(sign, '+'), put(prefix && (letter == 'x' || letter == 'o'), '#');
    putNumber(std::exchange(width, 0));
    put(real && precision >= 0, '.');
    putNumber(real ? precision : 0);
    put(!real, 'l'), put(!real, 'l'), put(true, letter);
    std::printf(format, value);
  }

  int precision = -1, width = 0;
  char base = 'd', notation = 'g';
  bool prefix = false, sign = false;
};

} // namespace detail

inline detail::Precision setprecision(int digits) { return {digits}; }
inline detail::Width setw(int characters) { return {characters}; }

/// It has no buffer, so on a GPU the pieces of different work-items may mix.
class TENURE_SECOND_LAYOUT stream : public detail::NoProperties {
public:
  stream(size_t total, size_t each, handler & /*group*/, const property_list & /*properties*/ = {})
      : total_(total), each_(each), identity_(detail::newEventIdentity()) {}

  size_t size() const noexcept { return total_; }
  size_t get_size() const { return total_; }
  size_t get_work_item_buffer_size() const { return each_; }
  size_t get_max_statement_size() const { return each_; }

  template <class T> const stream &operator<<(const T &value) const {
    put(value);
    return *this;
  }

  friend bool operator==(const stream &a, const stream &b) { return a.identity_ == b.identity_; }
  friend bool operator!=(const stream &a, const stream &b) { return !(a == b); }

private:
  friend detail::Access;
  detail::Identity identity() const { return {identity_}; }

  void put(stream_manipulator manipulator) const {
    if (manipulator == endl)
      put('\n');
    format_.apply(manipulator);
  }
  void put(detail::Precision precision) const { format_.precision = precision.digits; }
  void put(detail::Width width) const { format_.width = width.characters; }

  template <class T> void put(const T &value) const {
    if constexpr (std::is_convertible_v<T, const char *>)
      std::printf("%s", static_cast<const char *>(value));
    else if constexpr (std::is_pointer_v<T>)
      std::printf("%p", static_cast<const void *>(value));
    else if constexpr (std::is_same_v<T, char>)
      std::printf("%c", value);
    else if constexpr (detail::isFloating<T>)
      format_.print("%g", format_.notation, static_cast<double>(value));
    else if constexpr (std::is_integral_v<T>)
      putInteger(value);
    else if constexpr (std::is_enum_v<T>)
      putInteger(static_cast<std::underlying_type_t<T>>(value));
    else if constexpr (detail::isVector<T>)
      list(value, static_cast<int>(T::size()));
    else
      list(value, T::dimensions);
  }
  template <class T, access::address_space Space, access::decorated Decorated>
  void put(const multi_ptr<T, Space, Decorated> &pointer) const {
    put(static_cast<const void *>(pointer.get()));
  }
  template <int Dimensions, bool WithOffset>
  void put(const item<Dimensions, WithOffset> &at) const {
    all("item(id: ", at.get_id(), ", range: ", at.get_range(), ")");
  }
  template <int Dimensions> void put(const nd_range<Dimensions> &space) const {
    all("nd_range(global: ", space.get_global_range(), ", local: ", space.get_local_range(), ")");
  }
  template <int Dimensions> void put(const nd_item<Dimensions> &at) const {
    all("nd_item(global: ", at.get_global_id(), ", local: ", at.get_local_id(), ")");
  }
  template <int Dimensions> void put(const h_item<Dimensions> &at) const {
    all("h_item(global: ", at.get_global_id(), ", local: ", at.get_local_id(), ")");
  }
  template <int Dimensions> void put(const group<Dimensions> &of) const {
    all("group(id: ", of.get_group_id(), ", local range: ", of.get_local_range(), ")");
  }

  template <class T> void putInteger(T value) const {
    using Unsigned = std::make_unsigned_t<decltype(+value)>;
    if (std::is_signed_v<T> && format_.base == 'd')
      format_.print("%lld", 'd', static_cast<long long>(value));
    else
      format_.print("%llu", format_.base == 'd' ? 'u' : format_.base,
                    static_cast<unsigned long long>(static_cast<Unsigned>(+value)));
  }
  template <class... T> void all(const T &...values) const { (put(values), ...); }
  template <class T> void list(const T &values, int count) const {
    for (int i = 0; i < count; ++i)
      all(i == 0 ? "{" : ", ", values[i]);
    put("}");
  }

  size_t total_, each_;
  std::uint64_t identity_;
  mutable detail::StreamFormat format_;
};

} // namespace sycl

template <> struct std::hash<sycl::stream> : sycl::detail::Hash<sycl::stream> {};
