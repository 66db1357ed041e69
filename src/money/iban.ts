/** Some formats put the bank's code before an IBAN, or the currency after it. PostgreSQL reads this pattern too. */
export const DECORATED_IBAN = /^(?:[A-Z0-9]{8,11}[/])?([A-Z]{2}[0-9]{2}[A-Z0-9]{7,}[0-9])(?:[/]?[A-Z]{3})?$/;
