#pragma once

#include "support/process.h"

#include <optional>

namespace cairn::test {

/// An nginx process that serves a directory on loopback over HTTP/1.1, and over HTTP/2 with a self-signed TLS
/// certificate.
class NginxServer {
public:
    struct AccessLogEntry {
        std::string protocol;
        int status = 0;
        std::size_t body_bytes = 0;
    };

    /// `server_directives` is inserted into the nginx `server` block.
    explicit NginxServer(const Path& root_directory, const std::string& server_directives = "");

    void start();
    void stop() { process_.reset(); }

    std::string get_url(const std::string& path) const;
    std::string get_https_url(const std::string& path) const;

    /// Returns the "NAME=value" environment entry that makes a client trust the server's certificate.
    std::string get_certificate_environment_entry() const {
        return "SSL_CERT_FILE=" + (working_directory_ / "certificate.pem").string();
    }

    /// Returns the entries logged since the previous call.
    std::vector<AccessLogEntry> take_access_log() const;

private:
    TemporaryDirectory working_directory_;
    int http_port_;
    int https_port_;
    std::optional<Process> process_;
};

}  // namespace cairn::test
