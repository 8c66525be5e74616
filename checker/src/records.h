// The JSON lines of a trace (docs/traces.md), and of the notes that a checked process leaves for
// `tenure run`. Each is a flat object, whose first key says what it is.
#pragma once

#include "functions.h"

#include <memory>

namespace tenure::checker {

inline constexpr std::uint64_t traceVersion = 1;

/// Builds one line.
class RecordWriter {
public:
  RecordWriter();
  ~RecordWriter();

  RecordWriter &put(std::string_view key, std::string_view text);
  RecordWriter &put(std::string_view key, std::uint64_t number);
  /// Addresses are strings, because many readers keep only 53 bits of a number.
  RecordWriter &putAddress(std::string_view key, Address address);
  /// Until `endList`, values go into the list, and their keys are ignored.
  RecordWriter &list(std::string_view key);
  RecordWriter &endList();
  /// The text, with its newline. It lasts until the next line is begun.
  std::string_view finish();

private:
  void name(std::string_view key);

  struct Writer;
  std::unique_ptr<Writer> writer_;
};

/// A line that was read. The items of a list are fields with the same key.
class Record {
public:
  struct Field {
    std::string_view key, text;
    std::uint64_t number = 0;
  };

  /// Whether `line`, which is overwritten and must be followed by a NUL, is such a line.
  bool parse(char *line);

  std::span<const Field> fields() const { return fields_; }
  std::string_view type() const { return fields_.front().key; }
  /// The first with that key; empty and zero if there is none.
  [[gnu::always_inline]] Field operator[](std::string_view key) const {
    for (const Field &field : fields_)
      if (field.key == key)
        return field;
    return {};
  }
  std::vector<Field> all(std::string_view key) const;

private:
  std::vector<Field> fields_;
};

/// `0x…`, as traces and liboffload write it.
std::optional<Address> parseAddress(std::string_view text);

/// The fields of a `call` line that say what the call names.
void putCall(RecordWriter &line, const CallRecord &call);
/// Returns false if one of them is malformed.
bool readCall(const Record &record, CallRecord &call);

} // namespace tenure::checker
