#include "view/tui/terminal.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <filesystem>

#include <curses.h>
#include <langinfo.h>
#include <poll.h>
#include <term.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"

// term.h makes a macro of every capability's name.
#undef columns

namespace ridge::tui {
namespace {

constexpr std::array kEndingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
volatile std::sig_atomic_t caught_signal = 0;

void Catch(int signal) { caught_signal = signal; }

// A signal that the parent chose to ignore, as nohup does, stays ignored.
void HandleEndingSignals(void (*handler)(int)) {
  for (const int signal : kEndingSignals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

// The characters of the diagrams, for a terminal that is not known to take UTF-8.
std::string ToAscii(std::string_view text) {
  // Each is the stand-in, and then the characters that it stands for.
  constexpr auto kLikenesses = std::to_array<std::string_view>(
      {"-─┄", "|│", "+┌┐└┘├┤┬┴", ".·", "@●", "#■", "^▲", "%◆", "o○□△◇"});
  std::string ascii;
  for (size_t at = 0; at < text.size();) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ascii += text[at++];
      continue;
    }
    const std::string_view character = CharacterAt(text, at);
    at += character.size();
    const auto* likeness = std::ranges::find_if(kLikenesses, [&](std::string_view glyphs) {
      return glyphs.find(character) != std::string_view::npos;
    });
    ascii.append(DisplayWidth(character), likeness == kLikenesses.end() ? '?' : likeness->front());
  }
  return ascii;
}

// Removes the first character from `text`. What the locale cannot show becomes '?'.
wchar_t TakeCharacter(std::string_view& text) {
  wchar_t character = 0;
  std::mbstate_t state{};
  const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
  const bool is_whole = length > 0 && length <= text.size();
  text.remove_prefix(is_whole ? length : 1);
  return is_whole && wcwidth(character) > 0 ? character : L'?';
}

// Colour pair n is colour n on the terminal's own background.
attr_t AttributeOf(int code, bool has_colour) {
  constexpr int kBlackCode = 30;
  const auto style = static_cast<Style>(code);
  if (style == Style::kBold) return A_BOLD;
  if (style == Style::kDim) return A_DIM;
  if (style == Style::kReverse) return A_REVERSE;
  return (has_colour ? COLOR_PAIR(code - kBlackCode) : A_NORMAL) |
         (style == Style::kRed ? A_BOLD : A_NORMAL);
}

Key KeyOf(int code) {
  constexpr std::array<std::pair<int, Key>, 12> kKeys{{{KEY_UP, kUp},
                                                       {KEY_DOWN, kDown},
                                                       {KEY_LEFT, kLeft},
                                                       {KEY_RIGHT, kRight},
                                                       {KEY_PPAGE, kPageUp},
                                                       {KEY_NPAGE, kPageDown},
                                                       {KEY_HOME, kHome},
                                                       {KEY_END, kEnd},
                                                       {KEY_ENTER, kEnter},
                                                       {KEY_BTAB, kTab},
                                                       {KEY_BACKSPACE, kBackspace},
                                                       {'\b', kBackspace}}};
  for (const auto& [own, key] : kKeys) {
    if (own == code) return key;
  }
  return code < KEY_MIN ? code : kOtherKey;
}

// conda's ncurses cannot read the system's descriptions of terminals, so it is installed with some.
void UseBundledDescriptions() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/ridge/terminfo";
  if (std::filesystem::exists(folder)) setenv("TERMINFO", folder.c_str(), 1);
}

}  // namespace

void Terminal::Require() {
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
    throw Error("--tui needs a terminal (use ssh -t or srun --pty); --all prints the same tables");
  }
  UseBundledDescriptions();
  int status = 0;
  const bool is_known = setupterm(nullptr, STDOUT_FILENO, &status) == OK;
  const bool moves_cursor = is_known && tigetstr("cup") != nullptr;
  if (is_known) del_curterm(cur_term);
  if (moves_cursor) return;
  const char* name = std::getenv("TERM");
  throw Error("the terminal type '{}' {}; try TERM=xterm-256color", name ? name : "",
              is_known ? "cannot move its cursor" : "is unknown on this machine");
}

Terminal::Terminal() {
  std::setlocale(LC_CTYPE, "");
  is_utf8_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";

  // These arrive only inside NextKey's wait, so none can slip in just before it and be missed.
  sigset_t deferred;
  sigemptyset(&deferred);
  sigaddset(&deferred, SIGWINCH);
  for (const int signal : kEndingSignals) sigaddset(&deferred, signal);
  pthread_sigmask(SIG_BLOCK, &deferred, &earlier_mask_);
  HandleEndingSignals(Catch);

  // With these in the environment, ncurses would never follow a resize.
  unsetenv("LINES");
  unsetenv("COLUMNS");
  initscr();
  cbreak();
  noecho();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  curs_set(0);
  constexpr int kEscapeDelayMs = 50;
  set_escdelay(kEscapeDelayMs);
  has_colour_ = OutputTakesColour() && has_colors();
  if (!has_colour_) return;
  start_color();
  use_default_colors();
  for (short colour = COLOR_RED; colour <= COLOR_CYAN; ++colour) init_pair(colour, colour, -1);
}

Terminal::~Terminal() {
  endwin();
  HandleEndingSignals(SIG_DFL);
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  if (caught_signal != 0) std::raise(caught_signal);
}

Size Terminal::GetSize() const { return {static_cast<size_t>(COLS), static_cast<size_t>(LINES)}; }

void Terminal::Draw(const Frame& frame) const {
  erase();
  for (const Stretch& stretch : frame) Draw(stretch);
  refresh();
}

void Terminal::Draw(const Stretch& stretch) const {
  const auto row = static_cast<int>(stretch.row);
  const attr_t base = stretch.is_highlighted ? A_REVERSE : A_NORMAL;
  mvhline(row, static_cast<int>(stretch.column), ' ' | base, static_cast<int>(stretch.width));

  const std::string whole = is_utf8_ ? stretch.text : ToAscii(stretch.text);
  attr_t attributes = base;
  size_t column = 0;
  for (std::string_view text = whole; !text.empty();) {
    if (text.starts_with("\x1b[")) {
      const size_t end = text.find('m');
      const auto code = static_cast<int>(ParseInteger(text.substr(2, end - 2)).value_or(0));
      attributes = code == 0 ? base : attributes | AttributeOf(code, has_colour_);
      text.remove_prefix(end + 1);
      continue;
    }
    const wchar_t character = TakeCharacter(text);
    const size_t end = column + static_cast<size_t>(wcwidth(character));
    if (end > stretch.skipped + stretch.width) break;
    if (column >= stretch.skipped) {
      attrset(static_cast<int>(attributes));
      mvaddnwstr(row, static_cast<int>(stretch.column + column - stretch.skipped), &character, 1);
    }
    column = end;
  }
  attrset(A_NORMAL);
}

std::optional<Key> Terminal::PendingKey() const {
  constexpr int kControlL = 12;
  const int code = getch();
  if (code == ERR) return std::nullopt;
  if (code == kControlL) clearok(curscr, true);
  return KeyOf(code);
}

std::optional<Key> Terminal::NextKey() const {
  while (caught_signal == 0) {
    if (const std::optional<Key> key = PendingKey()) return key;
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (ppoll(&input, 1, nullptr, &earlier_mask_) > 0 && input.revents != POLLIN) break;
  }
  return std::nullopt;
}

}  // namespace ridge::tui
