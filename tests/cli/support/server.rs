//! An HTTP server on loopback that keeps what it is sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Server {
    pub address: String,
    pub origin: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `/redirect/URL` redirects, `/large` never ends, `/silent` never answers, and anything else says hello.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (mut reader, mut request) = (BufReader::new(stream.try_clone().unwrap()), String::new());
                while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request).unwrap_or(0) > 0 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let _ = reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request);
                seen.lock().unwrap().push(request.clone());
                let path = request.split(' ').nth(1).unwrap_or_default();
                let mut head = |status: &str| write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
                let _ = match (path, path.strip_prefix("/redirect/")) {
                    (_, Some(target)) => head(&format!("307 Moved\r\nlocation: {target}")),
                    ("/silent", _) => reader.read_line(&mut request).map(drop),
                    ("/large", _) => {
                        head("200 OK").and_then(|()| (0..1000).try_for_each(|_| stream.write_all(&[b'x'; 1 << 16])))
                    }
                    _ => head("200 OK").and_then(|()| stream.write_all(b"hello")),
                };
            }
        });
        Self { origin: format!("http://{address}"), address, requests }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
