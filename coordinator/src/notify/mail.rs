//! Notices as mail.

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use drover_common::refuse;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Mailboxes};
use lettre::{Message, SmtpTransport, Transport};
use url::Url;

use super::notice::Notice;
use super::{Channel, Medium, TIMEOUT};

const URL_FORMS: &str = "--smtp takes smtp://[USER:PASSWORD@]HOST[:PORT][?tls=required] or smtps://...";

#[derive(Clone, clap::Args)]
pub(super) struct MailFlags {
    /// The mail server, as smtp://[USER:PASSWORD@]HOST[:PORT] or smtps://... A password is sent only over TLS
    #[arg(long, env = "DROVER_SMTP", hide_env_values = true, value_name = "URL", global = true)]
    #[arg(hide_short_help = true)]
    smtp: Option<String>,

    /// Who gets the mail; commas separate several
    #[arg(long, env = "DROVER_MAIL_TO", value_name = "ADDRESS", global = true, hide_short_help = true)]
    mail_to: Vec<Mailboxes>,

    /// Its sender [default: the first recipient]
    #[arg(long, env = "DROVER_MAIL_FROM", value_name = "ADDRESS", global = true, hide_short_help = true)]
    mail_from: Option<Mailbox>,
}

pub(super) struct Mailer {
    transport: SmtpTransport,
    host: String,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Mailer {
    pub(super) fn new(flags: &MailFlags) -> Result<Option<Self>> {
        let to: Vec<_> = flags.mail_to.iter().cloned().flatten().collect();
        let (url, first) = match (&flags.smtp, to.first()) {
            (None, None) => return Ok(None),
            (Some(url), Some(first)) => (url, first),
            _ => refuse!("mail takes both --smtp (DROVER_SMTP) and --mail-to (DROVER_MAIL_TO)"),
        };
        let Ok(mut url) = Url::parse(url) else { refuse!("{URL_FORMS}") };
        if url.scheme() == "smtp" && url.password().is_some() {
            url.set_query(Some("tls=required"));
        }
        let Ok(transport) = SmtpTransport::from_url(url.as_str()) else { refuse!("{URL_FORMS}") };
        Ok(Some(Self {
            transport: transport.timeout(Some(TIMEOUT)).build(),
            host: url.host_str().unwrap_or_default().to_owned(),
            from: flags
                .mail_from
                .clone()
                .unwrap_or_else(|| Mailbox::new(Some("Drover".into()), first.email.clone())),
            to,
        }))
    }

    fn compose(&self, notice: &Notice) -> Result<Message> {
        // Keeps out-of-office replies away.
        let automatic =
            HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let message = Message::builder()
            .message_id(Some(format!("<{}@{}>", notice.id, self.from.email.domain())))
            .from(self.from.clone())
            .subject(format!("[Drover] {}", notice.subject))
            .header(ContentType::TEXT_PLAIN)
            .raw_header(automatic);
        let message = self.to.iter().cloned().fold(message, |message, to| message.to(to));
        let link = notice.link.as_ref().map(|link| format!("{link}\n\n")).unwrap_or_default();
        Ok(message.body(link + &notice.body)?)
    }
}

#[async_trait]
impl Channel for Mailer {
    fn medium(&self) -> Medium {
        Medium::Mail
    }

    async fn deliver(&self, notice: &Notice) -> Result<()> {
        let (transport, message) = (self.transport.clone(), self.compose(notice)?);
        let sent = tokio::task::spawn_blocking(move || transport.send(&message)).await?;
        sent.map(drop).map_err(|error| anyhow!("cannot send mail through {}: {error}", self.host))
    }
}
