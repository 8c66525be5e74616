#pragma once

#include "sources.h"

namespace tenure::checker {

/// A call from a trace, once all is known of it.
struct Heard {
  Deed deed;
  std::uint64_t process = 0;
  /// In nanoseconds; where a trace has no times, its lines stand for microseconds.
  std::uint64_t began = 0, ended = 0;
  /// Empty if it never returned.
  std::string result;
  bool sound = true;
  /// The run let it through to the driver, whatever rule it breaks.
  bool waived = false;
  /// It broke a rule in a way that no call before it did.
  bool isNews = false;

  /// What it is about. A device is left out.
  std::vector<mock::Ref> objects() const;
  /// Such as "olCreateEvent queue#1 → event#4".
  std::string text() const;
};

/// Draws a trace as it goes by.
class Artist {
public:
  virtual ~Artist() = default;
  virtual void draw(const Heard &call) = 0;
  virtual void finish(const Verdict &verdict) = 0;
};

/// Keeps the calls that lead up to each finding and to the end, for the report page.
std::unique_ptr<Artist> pageArtist(const std::string &path, const std::string &title);
/// Writes every call in Chrome's trace event format, which Perfetto opens.
std::unique_ptr<Artist> perfettoArtist(const std::string &path);

/// What the readers of both kinds of trace gather.
class Hearing {
public:
  Hearing(const Outputs &outputs, const std::string &title);

  /// A judge whose findings are kept as those of `process`.
  std::unique_ptr<Judge> judge(std::uint64_t process, Judge::Manner manner);
  void begin(Judge &judge, Heard &call);
  /// Also for a call that never returned.
  void end(Judge &judge, Heard &call);
  /// `call` stands for the exit itself.
  void exit(Judge &judge, Heard call);
  /// Only the first of a topic is kept.
  void note(std::string_view topic, std::string text);
  Verdict finish();

  Sources sources;

private:
  void draw(Heard &call, std::size_t known);

  const Outputs &outputs_;
  Verdict verdict_;
  Tally tally_;
  bool waiving_ = false;
  std::vector<std::string_view> topics_;
  std::vector<std::unique_ptr<Artist>> artists_;
};

/// Reads one kind of trace.
class Reader {
public:
  virtual ~Reader() = default;
  /// The line may be changed, and a NUL follows it.
  virtual void read(std::span<char> line, std::uint64_t number) = 0;
  /// Some lines are missing here.
  virtual void gap(std::uint64_t number) = 0;
  virtual void finish() = 0;
};

bool isRecord(std::string_view line);
std::unique_ptr<Reader> recordReader(Hearing &hearing, const std::string &file);

bool isOffloadText(std::string_view line);
std::unique_ptr<Reader> offloadTextReader(Hearing &hearing);

/// `checkTrace`, with another title for the page than the file's name.
Verdict hear(const std::string &path, const Outputs &outputs, const std::string &title);

} // namespace tenure::checker
