#include "support/nginx_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>

namespace cairn::test {
namespace {

/// nginx cannot bind an ephemeral port. The kernel is unlikely to reassign a recently closed port.
int find_free_port() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t address_size = sizeof address;
    const int probe_socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::ignore = bind(probe_socket, reinterpret_cast<sockaddr*>(&address), address_size);
    getsockname(probe_socket, reinterpret_cast<sockaddr*>(&address), &address_size);
    close(probe_socket);
    return ntohs(address.sin_port);
}

}  // namespace

NginxServer::NginxServer(const Path& root_directory, const std::string& server_directives)
    : http_port_(find_free_port()), https_port_(find_free_port()) {
    Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj",
             "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", working_directory_ / "key.pem", "-out",
             working_directory_ / "certificate.pem"})
        .wait();
    write_file(working_directory_ / "nginx.conf",
               fmt::format(R"(
        daemon off; master_process off; pid pid;
        events {{}}
        http {{
            client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
            log_format short '$server_protocol $status $body_bytes_sent';
            access_log access.log short;
            types {{ application/json json js; }}
            default_type application/octet-stream;
            limit_req_zone $server_port zone=rate_limit:32k rate=100r/s;
            server {{
                listen 127.0.0.1:{};
                listen 127.0.0.1:{} ssl http2;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                root "{}";
                {}
            }}
        }})",
                           http_port_, https_port_, root_directory.string(), server_directives));
    start();
}

void NginxServer::start() {
    process_.emplace(
        Arguments{"/usr/sbin/nginx", "-p", working_directory_.get_path(), "-c", "nginx.conf", "-e", "error.log"});
    if (!wait_until([&] { return exists(working_directory_ / "pid"); }))
        throw std::runtime_error("nginx did not start: " + read_file(working_directory_ / "error.log"));
}

std::string NginxServer::get_url(const std::string& path) const {
    return fmt::format("http://127.0.0.1:{}/{}", http_port_, path);
}

std::string NginxServer::get_https_url(const std::string& path) const {
    return fmt::format("https://127.0.0.1:{}/{}", https_port_, path);
}

std::vector<NginxServer::AccessLogEntry> NginxServer::take_access_log() const {
    std::istringstream log_stream(read_file(working_directory_ / "access.log"));
    resize_file(working_directory_ / "access.log", 0);
    std::vector<AccessLogEntry> entries;
    for (AccessLogEntry entry; log_stream >> entry.protocol >> entry.status >> entry.body_bytes;)
        entries.push_back(entry);
    return entries;
}

}  // namespace cairn::test
