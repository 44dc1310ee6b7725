#pragma once

#include <array>
#include <memory>
#include <string>

class QApplication;

namespace cairn {

/// Owns the `QApplication` and configures it for the main window.
class QtSession {
public:
    /// Modifies environment variables, so it must be called before any other thread starts.
    static void prepare_process();

    /// Prints an error and exits the process if no display is available.
    QtSession();
    ~QtSession();

private:
    std::string program_name_ = "cairn";
    std::array<char*, 1> arguments_{program_name_.data()};
    int argument_count_ = 1;
    std::unique_ptr<QApplication> application_;
};

}  // namespace cairn
