#include "records.h"

#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace tenure::checker {
namespace {

/// The key for each kind of handle. A call can have several devices, and several events.
using HandleKey = std::pair<HandleKind, std::string_view>;
constexpr auto handleKeys = std::to_array<HandleKey>({{HandleKind::Device, "devices"},
                                                      {HandleKind::Context, "context"},
                                                      {HandleKind::Program, "program"},
                                                      {HandleKind::Symbol, "symbol"},
                                                      {HandleKind::Queue, "queue"},
                                                      {HandleKind::Event, "events"},
                                                      {HandleKind::Memory, "memory"}});

rapidjson::SizeType sizeOf(std::string_view text) {
  return static_cast<rapidjson::SizeType>(text.size());
}

/// A type of our own, because RapidJSON copies an `InsituStringStream` for each string, slowly.
struct InPlace : rapidjson::InsituStringStream {
  using rapidjson::InsituStringStream::InsituStringStream;
};

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method):
// RapidJSON's names.
struct Flattener : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Flattener> {
  explicit Flattener(std::vector<Record::Field> &fields) : fields(fields) {}

  bool Default() { return false; }
  bool StartObject() { return depth++ == 0; }
  bool EndObject(rapidjson::SizeType /*size*/) { return true; }
  bool StartArray() { return depth++ == 1; }
  bool EndArray(rapidjson::SizeType /*size*/) { return depth-- != 0; }
  bool Key(const char *text, rapidjson::SizeType size, bool /*copy*/) {
    key = text;
    keySize = size;
    return true;
  }
  bool String(const char *text, rapidjson::SizeType size, bool /*copy*/) {
    return add({text, size}, 0);
  }
  bool Uint(unsigned number) { return add({}, number); }
  bool Uint64(std::uint64_t number) { return add({}, number); }

  bool add(std::string_view text, std::uint64_t number) {
    fields.emplace_back(std::string_view(key, keySize), text, number);
    return depth != 0;
  }

  std::vector<Record::Field> &fields;
  const char *key = nullptr;
  rapidjson::SizeType keySize = 0;
  int depth = 0;
};
// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

} // namespace

struct RecordWriter::Writer {
  rapidjson::StringBuffer text;
  rapidjson::Writer<rapidjson::StringBuffer> json{text};
  bool begun = false, inList = false;
};

RecordWriter::RecordWriter() : writer_(std::make_unique<Writer>()) {}
RecordWriter::~RecordWriter() = default;

void RecordWriter::name(std::string_view key) {
  if (!std::exchange(writer_->begun, true)) {
    writer_->text.Clear();
    writer_->json.Reset(writer_->text);
    writer_->json.StartObject();
  }
  if (!writer_->inList)
    writer_->json.Key(key.data(), sizeOf(key)); // NOLINT(bugprone-suspicious-stringview-data-usage)
}

RecordWriter &RecordWriter::put(std::string_view key, std::string_view text) {
  name(key);
  writer_->json.String(text.empty() ? "" : text.data(), sizeOf(text));
  return *this;
}

RecordWriter &RecordWriter::put(std::string_view key, std::uint64_t number) {
  name(key);
  writer_->json.Uint64(number);
  return *this;
}

RecordWriter &RecordWriter::putAddress(std::string_view key, Address address) {
  std::array<char, 18> text{'0', 'x'};
  return put(key, {text.data(), std::to_chars(&text[2], text.end(), address, 16).ptr});
}

RecordWriter &RecordWriter::list(std::string_view key) {
  name(key);
  writer_->inList = writer_->json.StartArray();
  return *this;
}

RecordWriter &RecordWriter::endList() {
  writer_->inList = !writer_->json.EndArray();
  return *this;
}

std::string_view RecordWriter::finish() {
  writer_->json.EndObject();
  writer_->begun = false;
  writer_->text.Put('\n');
  return {writer_->text.GetString(), writer_->text.GetSize()};
}

[[gnu::flatten]] bool Record::parse(char *line) {
  fields_.clear();
  Flattener flattener(fields_);
  InPlace stream(line);
  if (rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(stream, flattener).IsError() ||
      fields_.empty())
    return false;
  // A tool such as jq may have sorted the keys.
  const auto type = std::ranges::find_if(fields_, [](const Field &field) {
    const std::string_view key = field.key;
    return key == "call" || key == "return" || key == "stack" || key == "source" || key == "exit" ||
           key == "tenure_trace";
  });
  if (type != fields_.begin() && type != fields_.end())
    std::rotate(fields_.begin(), type, type + 1);
  return true;
}

std::vector<Record::Field> Record::all(std::string_view key) const {
  std::vector<Field> found = fields_;
  std::erase_if(found, [&](const Field &field) { return field.key != key; });
  return found;
}

std::optional<Address> parseAddress(std::string_view text) {
  Address address = 0;
  if (!text.starts_with("0x"))
    return std::nullopt;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), address, 16);
  return error == std::errc() && end == text.end() ? std::optional(address) : std::nullopt;
}

void putCall(RecordWriter &line, const CallRecord &call) {
  for (auto named = call.handles.begin(); named != call.handles.end();) {
    const HandleKind kind = named->kind;
    const std::string_view key = std::ranges::find(handleKeys, kind, &HandleKey::first)->second;
    const bool several = kind == HandleKind::Device || kind == HandleKind::Event;
    if (several)
      line.list(key);
    for (; named != call.handles.end() && named->kind == kind; ++named)
      line.putAddress(key, named->address);
    if (several)
      line.endList();
  }
  if (call.device != 0)
    line.putAddress("on", call.device);
  if (call.size != 0)
    line.put("size", call.size);
  if (call.deviceOnly)
    line.put("type", "device");
  if (call.pointers.empty())
    return;
  line.list("uses");
  for (const Address pointer : call.pointers)
    line.putAddress("", pointer);
  line.endList();
}

bool readCall(const Record &record, CallRecord &call) {
  for (const auto &[key, text, number] : record.fields().subspan(1)) {
    if (key == "pid" || key == "tid" || key == "ns" || key == "from")
      continue;
    const auto *handle = std::ranges::find(handleKeys, key, &HandleKey::second);
    if (key == "size")
      call.size = number;
    else if (key == "type")
      call.deviceOnly = text == "device";
    if (handle == handleKeys.end() && key != "on" && key != "uses")
      continue;
    const std::optional<Address> address = parseAddress(text);
    if (!address)
      return false;
    if (handle != handleKeys.end())
      call.handles.push_back({handle->first, *address, {}});
    else if (key == "on")
      call.device = *address;
    else
      call.pointers.push_back(*address);
  }
  return true;
}

} // namespace tenure::checker
