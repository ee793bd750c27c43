//! Serves a simulated origin over HTTP or HTTPS on a loopback port.

use std::io;
use std::net::Ipv4Addr;
use std::ops::Deref;
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::{Cloud, Request, Response, Sim, tls};

/// A running server, which stops when dropped. It dereferences to its [`Sim`].
///
/// It has a thread and a runtime of its own, so it works from both plain and async code.
pub struct Server<C> {
    sim: Sim<C>,
    url: String,
    authority: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl<C: Cloud> Server<C> {
    /// Starts serving on a free port.
    pub fn start(cloud: C) -> io::Result<Self> {
        Self::listen(cloud, None, String::new())
    }

    /// Starts serving HTTPS on a free port. Clients must trust [`Self::authority`].
    pub fn start_tls(cloud: C) -> io::Result<Self> {
        let (acceptor, authority) = tls::loopback().map_err(io::Error::other)?;
        Self::listen(cloud, Some(acceptor), authority)
    }

    fn listen(cloud: C, tls: Option<TlsAcceptor>, authority: String) -> io::Result<Self> {
        let socket = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", socket.local_addr()?);

        let (stop, stopped) = oneshot::channel();
        let (report, started) = std::sync::mpsc::channel();
        let thread = thread::Builder::new().name("sim".to_owned()).spawn(move || {
            if let Err(error) = run(cloud, socket, tls, &report, stopped) {
                report.send(Err(error)).ok();
            }
        })?;
        let sim = started.recv().map_err(io::Error::other)??;
        Ok(Self { sim, url, authority, running: Some((stop, thread)) })
    }

    /// The origin, such as `http://127.0.0.1:8471`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The PEM certificate for `SSL_CERT_FILE`. It is empty without TLS.
    pub fn authority(&self) -> &str {
        &self.authority
    }
}

impl<C> Deref for Server<C> {
    type Target = Sim<C>;

    fn deref(&self) -> &Sim<C> {
        &self.sim
    }
}

impl<C> Drop for Server<C> {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

/// The server's thread. The runtime lives and dies here, since async callers may not drop one.
fn run<C: Cloud>(
    cloud: C,
    socket: std::net::TcpListener,
    tls: Option<TlsAcceptor>,
    report: &std::sync::mpsc::Sender<io::Result<Sim<C>>>,
    stopped: oneshot::Receiver<()>,
) -> io::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = TcpListener::from_std(socket)?;
        let sim = Sim::new(cloud);
        report.send(Ok(sim.clone())).ok();
        tokio::spawn(accept(listener, tls, sim));
        stopped.await.ok();
        Ok(())
    })
}

async fn accept<C: Cloud>(listener: TcpListener, tls: Option<TlsAcceptor>, sim: Sim<C>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(greet(stream, tls.clone(), sim.clone()))),
            Err(error) => log::debug!("the simulator could not accept a connection: {error}"),
        }
    }
}

async fn greet<C: Cloud>(stream: TcpStream, tls: Option<TlsAcceptor>, sim: Sim<C>) {
    stream.set_nodelay(true).ok();
    let Some(tls) = tls else { return converse(stream, sim).await };
    match tls.accept(stream).await {
        Ok(stream) => converse(stream, sim).await,
        Err(error) => log::debug!("a TLS handshake with the simulator failed: {error}"),
    }
}

async fn converse<C: Cloud>(stream: impl AsyncRead + AsyncWrite + Unpin, sim: Sim<C>) {
    let service = service_fn(|request| respond(request, sim.clone()));
    // A request that has arrived takes effect even if its client hangs up, as on a real server.
    let connection =
        http1::Builder::new().half_close(true).serve_connection(TokioIo::new(stream), service);
    if let Err(error) = connection.await {
        log::trace!("a connection to the simulator ended: {error}");
    }
}

/// An error makes hyper close the connection without a response.
async fn respond<C: Cloud>(
    request: http::Request<Incoming>,
    sim: Sim<C>,
) -> io::Result<http::Response<Full<Bytes>>> {
    // As a proxy that refuses everything, the server ends a tool's calls to hard-coded hosts at once.
    if request.method() == http::Method::CONNECT {
        return encode(Response::text(403, ""));
    }
    let response = sim.send(decode(request).await?).await;
    encode(response.ok_or(io::ErrorKind::ConnectionAborted)?)
}

async fn decode(request: http::Request<Incoming>) -> io::Result<Request> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    let request =
        Request::new(head.method.as_str(), target).with_body(String::from_utf8_lossy(&body));
    Ok(head.headers.iter().fold(request, |request, (name, value)| {
        request.with_header(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))
    }))
}

fn encode(response: Response) -> io::Result<http::Response<Full<Bytes>>> {
    let mut head = http::Response::builder().status(response.status);
    for (name, value) in response.headers {
        head = head.header(name, value);
    }
    head.body(Full::from(response.text)).map_err(io::Error::other)
}
